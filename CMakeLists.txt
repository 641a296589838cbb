cmake_minimum_required(VERSION 3.16)
project(fabscan VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "InfiniBand fabric inspection and subnet tool")

include(CTest)
include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

# One library for each top folder, so that each links only to the folders below it.
function(fabscan_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(fabscan_${name} STATIC ${sources})
  target_link_libraries(fabscan_${name} PUBLIC fabscan_options ${ARGN})
endfunction()

fabscan_library(base base PkgConfig::ZSTD ZLIB::ZLIB)
fabscan_library(topo topo fabscan_base m)
fabscan_library(mad mad fabscan_topo PkgConfig::UMAD PkgConfig::VERBS PkgConfig::PCAP)
fabscan_library(io io fabscan_topo PkgConfig::JANSSON)
fabscan_library(analysis analysis fabscan_io)
fabscan_library(report report fabscan_analysis)
target_compile_definitions(fabscan_report PUBLIC FABSCAN_VERSION="${PROJECT_VERSION}")
fabscan_embed(fabscan_report report/html/report.css)
fabscan_embed(fabscan_report report/html/report.js)
fabscan_library(ui ui fabscan_report PkgConfig::CURSES Threads::Threads)
fabscan_library(record src/record fabscan_report fabscan_mad Threads::Threads)

file(GLOB program_sources CONFIGURE_DEPENDS src/*.c src/cli/*.c src/actions/*.c)
add_executable(fabscan ${program_sources})
target_link_libraries(fabscan PRIVATE fabscan_ui fabscan_record)

include(cmake/Install.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
