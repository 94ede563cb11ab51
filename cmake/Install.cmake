# The installed tree has the build folder's layout, and can be moved.
get_property(modules GLOBAL PROPERTY GEMMLAB_MODULES)
foreach(runtime gemmlab_cpu_runtime gemmlab_opencl_runtime gemmlab_worker_library)
  if(TARGET ${runtime})
    list(APPEND modules ${runtime})
  endif()
endforeach()
set_target_properties(runner ${modules} PROPERTIES INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS runner DESTINATION bin)
foreach(link runner acc_bench_smm acc_bench_trans)
  install(FILES ${PROJECT_BINARY_DIR}/bin/${link} DESTINATION bin)
endforeach()
install(TARGETS ${modules} DESTINATION lib/gemmlab OPTIONAL) # `make run` builds only some
install(DIRECTORY ${GEMMLAB_MODULE_DIR}/ DESTINATION lib/gemmlab
  FILES_MATCHING PATTERN *.recipe PATTERN *.watching PATTERN *.gch PATTERN *.absent PATTERN *.bc)
install(DIRECTORY core/include/gemmlab ${PROJECT_BINARY_DIR}/include/gemmlab_generated DESTINATION include)
# The variants' sources serve `inspect`, and builds on demand.
install(DIRECTORY configs examples python variants DESTINATION share/gemmlab PATTERN __pycache__ EXCLUDE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(gemmlabConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/gemmlabConfig.cmake cmake/Plugin.cmake ${PROJECT_BINARY_DIR}/gemmlabConfigVersion.cmake
  DESTINATION lib/cmake/gemmlab)

# For a project that has this one as a subfolder.
add_executable(gemmlab::runner ALIAS runner)
set_property(GLOBAL PROPERTY GEMMLAB_PREFIX ${PROJECT_BINARY_DIR})
include(Plugin)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
