# Language, warnings and sanitizers, carried to every target by fabscan_options.
option(FABSCAN_WERROR "Treat warnings as errors" OFF)
set(FABSCAN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(FABSCAN_FUZZ "Build the libFuzzer targets (needs clang)" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wformat=2)
if(FABSCAN_WERROR)
  add_compile_options(-Werror)
endif()

add_library(fabscan_options INTERFACE)
target_include_directories(fabscan_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(fabscan_options INTERFACE -fstack-protector-strong)
if(FABSCAN_SANITIZE)
  # Instrumented code compiles much faster at -O1.
  target_compile_options(fabscan_options INTERFACE -O1
    -fsanitize=${FABSCAN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(fabscan_options INTERFACE -fsanitize=${FABSCAN_SANITIZE})
endif()
if(FABSCAN_FUZZ)
  target_compile_options(fabscan_options INTERFACE -fsanitize=fuzzer-no-link)
endif()
