find_package(Catch2 REQUIRED)
include(Catch)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(bench|fuzz/driver)/")
add_executable(tropism_tests ${test_sources})
add_dependencies(tropism_tests tropism)
target_include_directories(tropism_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tropism_tests PRIVATE tropism::tropism tropism_layers Catch2::Catch2)
# The tests spend their time in the program, so their own code need only compile quickly.
target_compile_options(tropism_tests PRIVATE $<$<CONFIG:Release>:-Og>)
target_precompile_headers(tropism_tests PRIVATE <fmt/format.h> support/catch.hpp support/process.hpp)
# It configures Catch2 before it includes it.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "TROPISM_BINARY=\"$<TARGET_FILE:tropism>\";TROPISM_SOURCE_ROOT=\"${PROJECT_SOURCE_DIR}\"")

# Each TEST_CASE is a ctest test of its own, so `ctest -j` spreads them over the cores.
catch_discover_tests(tropism_tests PROPERTIES TIMEOUT 900)

# The system's Python comes first, as Debian's Selenium is installed for that one.
find_program(TROPISM_PYTHON python3 HINTS /usr/bin)
add_test(NAME "the page of view works in Chromium"
         COMMAND ${TROPISM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tools/page/page_test.py $<TARGET_FILE:tropism>)
add_test(NAME "others can read the rows and the plot of sweep"
         COMMAND ${TROPISM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tools/page/sweep_test.py $<TARGET_FILE:tropism>)
set_tests_properties("the page of view works in Chromium" "others can read the rows and the plot of sweep"
                     PROPERTIES TIMEOUT 900)

# It has a project of its own. This gives the linter its compile command.
add_executable(tropism_example EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/embedding/shop.cpp)
target_link_libraries(tropism_example PRIVATE tropism::tropism)

if(TROPISM_INSTALL AND TROPISM_HAS_PIC)
  add_test(NAME "another project builds against the installed tree"
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DFLAGS=${CMAKE_CXX_FLAGS}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/api/install_test.cmake)
endif()

# The preset `fuzz` builds this.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp fuzz/driver/*.cpp)
list(FILTER fuzz_sources EXCLUDE REGEX "_test\\.cpp$")
add_executable(tropism_fuzz EXCLUDE_FROM_ALL ${fuzz_sources} support/folder.cpp support/paths.cpp)
target_include_directories(tropism_fuzz PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tropism_fuzz PRIVATE tropism_layers -fsanitize=fuzzer)
