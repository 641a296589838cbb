# What `cmake --install` and CPack put in place.
set(FABSCAN_UNIT_DIR lib/systemd/system CACHE STRING "Where the systemd units go")

install(TARGETS fabscan)
install(FILES docs/man/fabscan.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES docs/man/fabscan-plan.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
install(FILES packaging/fabscan.bash RENAME fabscan
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES fixtures/plan.conf packaging/fabscan-alerts.yml
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN man EXCLUDE)

# The units need the program's full path, and --prefix or CPack may change that at install time.
foreach(unit fabscan-record.service fabscan-record@.service fabscan-metrics@.service)
  install(CODE "
    set(FABSCAN_BINDIR \"${CMAKE_INSTALL_BINDIR}\")
    if(NOT IS_ABSOLUTE \"\${FABSCAN_BINDIR}\")
      set(FABSCAN_BINDIR \"\${CMAKE_INSTALL_PREFIX}/\${FABSCAN_BINDIR}\")
    endif()
    configure_file(\"${PROJECT_SOURCE_DIR}/packaging/${unit}.in\"
                   \"${PROJECT_BINARY_DIR}/${unit}\" @ONLY)")
  install(FILES ${PROJECT_BINARY_DIR}/${unit} DESTINATION ${FABSCAN_UNIT_DIR})
endforeach()
install(FILES packaging/fabscan-metrics@.timer DESTINATION ${FABSCAN_UNIT_DIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the fabscan authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Walks an InfiniBand fabric without changing it and without a subnet manager,
checks links, LIDs, routes and counters, and records what happens in a failover.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libibverbs loads the providers at run time, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ibverbs-providers)
include(CPack)
