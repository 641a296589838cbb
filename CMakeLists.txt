cmake_minimum_required(VERSION 3.16)
project(fabscan VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "InfiniBand fabric inspection and subnet tool")

include(CTest)
include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

# One library for each layer. A layer links only to those below it; see docs/architecture.md.
function(fabscan_layer name directory)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC fabscan_options ${ARGN})
endfunction()

fabscan_layer(fabscan_base src/base PkgConfig::ZSTD ZLIB::ZLIB)
fabscan_layer(fabscan_topo topo fabscan_base)
fabscan_layer(fabscan_check topo/check fabscan_topo)
fabscan_layer(fabscan_io topo/io fabscan_check PkgConfig::JANSSON)
fabscan_layer(fabscan_mad mad fabscan_topo PkgConfig::UMAD)
fabscan_layer(fabscan_local mad/local fabscan_mad PkgConfig::VERBS)
fabscan_layer(fabscan_report src/report fabscan_io)
fabscan_layer(fabscan_record src/record fabscan_io fabscan_local Threads::Threads)
fabscan_layer(fabscan_ui ui fabscan_report PkgConfig::CURSES Threads::Threads)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(fabscan ${cli_sources})
target_link_libraries(fabscan PRIVATE fabscan_ui fabscan_record)
target_compile_definitions(fabscan PRIVATE FABSCAN_VERSION="${PROJECT_VERSION}")

include(cmake/Install.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
