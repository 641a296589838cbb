pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC fabscan_record PkgConfig::CMOCKA)

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
list(FILTER fuzz_sources EXCLUDE REGEX "/replay\\.c$")

if(FABSCAN_FUZZ)
  add_executable(fuzz ${fuzz_sources})
  target_link_libraries(fuzz PRIVATE test_support)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  return()
endif()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  string(REPLACE test_ unit/ test_name ${name})
  add_test(NAME ${test_name} COMMAND ${name})
endforeach()

target_link_libraries(test_link_history PRIVATE fabscan_ui)

add_executable(fuzz_replay ${fuzz_sources} fuzz/replay.c)
target_link_libraries(fuzz_replay PRIVATE test_support)
file(GLOB fuzz_targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds fuzz/seeds/*)
foreach(target ${fuzz_targets})
  file(GLOB seeds CONFIGURE_DEPENDS fuzz/seeds/${target}/*)
  add_test(NAME replay/${target} COMMAND fuzz_replay ${seeds})
  set_tests_properties(replay/${target} PROPERTIES ENVIRONMENT FUZZ_TARGET=${target})
endforeach()

file(GLOB tools CONFIGURE_DEPENDS tools/*.c)
foreach(source ${tools})
  get_filename_component(tool ${source} NAME_WE)
  add_executable(${tool} ${source})
  target_link_libraries(${tool} PRIVATE test_support)
endforeach()

# It is preloaded into other programs too, so it is built without sanitizers.
file(GLOB shim_sources CONFIGURE_DEPENDS shim/*.c)
add_library(shim MODULE ${shim_sources})
target_link_libraries(shim PRIVATE PkgConfig::UMAD ${CMAKE_DL_LIBS})

# The distribution's pytest, whatever Python comes first in PATH.
find_program(PYTEST NAMES pytest-3 pytest HINTS /usr/bin)
file(GLOB end_to_end_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(source ${end_to_end_tests})
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE test_ e2e/ test_name ${name})
  if(PYTEST)
    add_test(NAME ${test_name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${source})
  else()
    add_test(NAME ${test_name} COMMAND sh -c "echo pytest is not installed; exit 77")
  endif()
  set_tests_properties(${test_name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT
    "FABSCAN_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts;PYTHONDONTWRITEBYTECODE=1")
endforeach()
