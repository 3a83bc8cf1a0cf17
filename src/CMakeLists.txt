if(TROPISM_HAS_PIC)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  # With these, calls and the pool's thread-local lists cost what they do in a plain executable.
  add_compile_options(-fno-semantic-interposition -ftls-model=initial-exec)
endif()

# One library to a folder. Each sees only the headers of those it links, and of those that they link.
# docs/architecture.md has the same graph.
function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(tropism_${name} STATIC ${sources})
  set(headers ${CMAKE_CURRENT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${headers}/${name} SYMBOLIC)
  target_include_directories(tropism_${name} PUBLIC ${headers})
  target_link_libraries(tropism_${name} PUBLIC ${ARGN})
endfunction()

add_layer(term fmt::fmt Boost::headers PkgConfig::tropism_utf8proc PkgConfig::tropism_xxhash)
add_layer(syntax tropism_term)
add_layer(protocol tropism_term)
add_layer(classes tropism_syntax)
add_layer(compile tropism_classes tropism_protocol)
add_layer(logic tropism_protocol PkgConfig::tropism_z3)
add_layer(mind tropism_compile tropism_logic)
add_layer(runtime tropism_mind)
add_layer(store tropism_runtime SQLite::SQLite3 Boost::json)
add_layer(wire tropism_store pugixml::pugixml)
add_layer(link tropism_wire Threads::Threads)
add_layer(cluster tropism_link)
add_layer(host tropism_cluster)
add_layer(explore tropism_store)
add_layer(verify tropism_wire)
add_layer(prove tropism_compile PkgConfig::tropism_z3)
add_layer(report tropism_host tropism_verify spdlog::spdlog)
add_layer(page tropism_report)

if(tropism_nats_FOUND)
  target_link_libraries(tropism_cluster PRIVATE PkgConfig::tropism_nats)
  target_compile_definitions(tropism_cluster PRIVATE TROPISM_NATS)
endif()

# A message passes through many small functions, and g++ inlines few of them by default.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  foreach(layer term protocol mind runtime)
    target_compile_options(tropism_${layer} PRIVATE --param=max-inline-insns-auto=120 --param=max-inline-insns-single=400
                           --param=inline-unit-growth=200)
  endforeach()
endif()

# Puts the files that match the patterns into a layer, as raw string literals in its file NAME.cpp.in.
function(embed layer name folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${folder} ${ARGN})
  set(SHIPPED_FILES "")
  foreach(file IN LISTS files)
    file(READ ${folder}/${file} text)
    string(APPEND SHIPPED_FILES "      {\"${file}\", R\"shipped(${text})shipped\", true},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
  endforeach()
  configure_file(${layer}/${name}.cpp.in ${name}.cpp @ONLY)
  target_sources(tropism_${layer} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endfunction()

embed(compile shipped ${PROJECT_SOURCE_DIR} acl/*.acl plans/*.plan)
embed(page files ${CMAKE_CURRENT_SOURCE_DIR}/page/web *.html *.css *.js)

add_library(tropism_engine INTERFACE)
target_link_libraries(tropism_engine INTERFACE tropism_page tropism_explore tropism_prove)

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
target_include_directories(tropism PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tropism PRIVATE tropism_engine CLI11::CLI11)
target_compile_definitions(tropism PRIVATE TROPISM_VERSION="${PROJECT_VERSION}")
set_target_properties(tropism PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Here, as `./dev bench` builds no tests.
add_executable(tropism_bench_api EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/bench/api/main.cpp)
target_link_libraries(tropism_bench_api PRIVATE tropism::tropism)
set_target_properties(tropism_bench_api PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
