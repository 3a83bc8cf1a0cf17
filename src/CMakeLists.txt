if(TROPISM_HAS_PIC)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  # With these, calls and the pool's thread-local lists cost what they do in a plain executable.
  add_compile_options(-fno-semantic-interposition -ftls-model=initial-exec)
endif()

set(CMAKE_UNITY_BUILD ${TROPISM_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(common_headers <algorithm> <charconv> <chrono> <cmath> <deque> <filesystem> <functional> <list> <map> <memory> <mutex>
    <optional> <ranges> <set> <span> <string> <thread> <unordered_map> <variant> <vector> <fmt/format.h>
    <boost/intrusive/list.hpp> <boost/unordered/unordered_flat_map.hpp>)

# One library to a folder, named after its last part. Each sees only the headers of those it links, and of those that
# they link. docs/architecture.md has the same graph.
function(add_layer folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(tropism_${name} STATIC ${sources})
  set(headers ${CMAKE_CURRENT_BINARY_DIR}/include/${name})
  cmake_path(GET folder PARENT_PATH group)
  file(MAKE_DIRECTORY ${headers}/${group})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${headers}/${folder} SYMBOLIC)
  target_include_directories(tropism_${name} PUBLIC ${headers})
  target_link_libraries(tropism_${name} PUBLIC ${ARGN})
  # Only g++ is known to share precompiled headers between targets whose options differ.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND name STREQUAL base)
    target_precompile_headers(tropism_base PRIVATE ${common_headers})
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_precompile_headers(tropism_${name} REUSE_FROM tropism_base)
  endif()
endfunction()

add_layer(base fmt::fmt Boost::headers PkgConfig::tropism_utf8proc PkgConfig::tropism_xxhash)

add_layer(language/term tropism_base)
add_layer(language/syntax tropism_term ${TROPISM_CSV})
add_layer(language/protocol tropism_term)
add_layer(language/classes tropism_syntax)
add_layer(language/compile tropism_classes tropism_protocol)

add_layer(record tropism_protocol Boost::json)

add_layer(engine/logic tropism_protocol PkgConfig::tropism_z3)
add_layer(engine/mind tropism_compile tropism_logic)
add_layer(engine/runtime tropism_mind tropism_record)

add_layer(store tropism_runtime SQLite::SQLite3)

add_layer(outside/wire tropism_compile tropism_record pugixml::pugixml)
add_layer(outside/link tropism_wire tropism_store Threads::Threads)
add_layer(outside/process tropism_link)
add_layer(outside/console tropism_link)
add_layer(outside/http tropism_link Boost::url)
add_layer(outside/fipa tropism_http)
add_layer(outside/cluster tropism_store Threads::Threads)

add_layer(host tropism_link tropism_cluster)

add_layer(tools/check tropism_compile)
add_layer(tools/show tropism_compile)
add_layer(tools/prove tropism_compile PkgConfig::tropism_z3)
add_layer(tools/verify tropism_store)
add_layer(tools/sweep tropism_runtime)
add_layer(tools/audit tropism_store tropism_wire)
add_layer(tools/report tropism_host spdlog::spdlog)
add_layer(tools/history tropism_report tropism_show)
add_layer(tools/page tropism_history tropism_audit)

if(tropism_nats_FOUND)
  target_link_libraries(tropism_cluster PRIVATE PkgConfig::tropism_nats)
  target_compile_definitions(tropism_cluster PRIVATE TROPISM_NATS)
endif()

# A message passes through many small functions of these layers, and g++ inlines few of them by default.
foreach(layer term protocol mind runtime)
  target_compile_options(tropism_${layer} PRIVATE $<$<CONFIG:Release>:-O3>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(tropism_${layer} PRIVATE --param=max-inline-insns-auto=120 --param=max-inline-insns-single=400
                           --param=inline-unit-growth=200)
    # A precompiled header would bring back the options that it was made with.
    set_target_properties(tropism_${layer} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endif()
  if(TROPISM_HAS_IPO)
    set_target_properties(tropism_${layer} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
    target_link_options(tropism_${layer} INTERFACE "$<$<CONFIG:Release>:${CMAKE_CXX_COMPILE_OPTIONS_IPO}>")
  endif()
endforeach()

# Puts the files that match the patterns into a layer, as raw string literals in its file NAME.cpp.in.
function(embed layer name folder)
  cmake_path(GET layer FILENAME target)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${folder} ${ARGN})
  set(SHIPPED_FILES "")
  foreach(file IN LISTS files)
    file(READ ${folder}/${file} text)
    string(APPEND SHIPPED_FILES "      {\"${file}\", R\"shipped(${text})shipped\", true},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
  endforeach()
  configure_file(${layer}/${name}.cpp.in ${name}.cpp @ONLY)
  target_sources(tropism_${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endfunction()

embed(language/compile shipped ${PROJECT_SOURCE_DIR} acl/*.acl plans/*.plan)
embed(tools/page files ${CMAKE_CURRENT_SOURCE_DIR}/tools/page/web *.html *.css *.js)

add_library(tropism_layers INTERFACE)
target_link_libraries(tropism_layers INTERFACE tropism_process tropism_console tropism_fipa tropism_check tropism_prove
                      tropism_verify tropism_page tropism_sweep)

# The public library. It is shared, so its users need neither our dependencies nor our link-time optimisation.
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
if(TROPISM_HAS_PIC)
  add_library(tropism_api SHARED ${sources})
  target_link_options(tropism_api PRIVATE LINKER:--as-needed
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
else()
  add_library(tropism_api STATIC ${sources})
endif()
add_library(tropism::tropism ALIAS tropism_api)
target_include_directories(tropism_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(tropism_api PUBLIC cxx_std_20)
target_link_libraries(tropism_api PRIVATE tropism_report)
set_target_properties(tropism_api PROPERTIES OUTPUT_NAME tropism EXPORT_NAME tropism VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} CXX_VISIBILITY_PRESET default)

if(NOT TROPISM_PROGRAM)
  return()
endif()
find_package(CLI11 REQUIRED)
file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tropism ${commands})
# CLI11 takes long to compile, so it is compiled beside the commands, and not again when one changes.
set_source_files_properties(cli/parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(tropism PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tropism PRIVATE tropism_layers CLI11::CLI11)
# These only set work going, read a program once, or wait for Z3 or Graphviz.
foreach(target tropism tropism_check tropism_classes tropism_prove tropism_show)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
target_compile_definitions(tropism PRIVATE TROPISM_VERSION="${PROJECT_VERSION}")
set_target_properties(tropism PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Here, as `./dev bench` builds no tests.
add_executable(tropism_bench_api EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/bench/api/main.cpp)
target_link_libraries(tropism_bench_api PRIVATE tropism::tropism)
set_target_properties(tropism_bench_api PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
