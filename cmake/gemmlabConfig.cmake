get_filename_component(gemmlab_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY GEMMLAB_PREFIX "${gemmlab_PREFIX}")
if(NOT TARGET gemmlab::runner)
  add_executable(gemmlab::runner IMPORTED)
  set_target_properties(gemmlab::runner PROPERTIES IMPORTED_LOCATION "${gemmlab_PREFIX}/bin/runner")
  foreach(gemmlab_library blas host_blas)
    add_library(gemmlab::${gemmlab_library} SHARED IMPORTED)
    set_target_properties(gemmlab::${gemmlab_library} PROPERTIES
      IMPORTED_LOCATION "${gemmlab_PREFIX}/lib/libgemmlab_${gemmlab_library}.so"
      INTERFACE_INCLUDE_DIRECTORIES "${gemmlab_PREFIX}/include")
  endforeach()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/Plugin.cmake")
