if(NOT GEMMLAB_HIP_ARCHS)
  gemmlab_leave_out(hip "no HIP compiler was found; try `module load rocm`, then `make clean && make`")
  return()
endif()

find_library(GEMMLAB_HIP_RUNTIME amdhip64 HINTS ${GEMMLAB_ROCM_ROOT}/lib REQUIRED)
get_filename_component(runtime_folder ${GEMMLAB_HIP_RUNTIME} DIRECTORY)
find_library(GEMMLAB_ROCBLAS rocblas HINTS ${GEMMLAB_ROCM_ROOT}/lib)
find_path(GEMMLAB_ROCBLAS_HEADERS rocblas/rocblas.h HINTS ${GEMMLAB_ROCM_ROOT}/include)
set(blas "")
if(GEMMLAB_ROCBLAS AND GEMMLAB_ROCBLAS_HEADERS)
  add_library(gemmlab_rocblas INTERFACE)
  target_include_directories(gemmlab_rocblas SYSTEM INTERFACE ${GEMMLAB_ROCBLAS_HEADERS})
  target_link_libraries(gemmlab_rocblas INTERFACE ${GEMMLAB_ROCBLAS})
  set(blas gemmlab_rocblas)
  set(link_blas -Wl,${GEMMLAB_ROCBLAS})
endif()

list(TRANSFORM GEMMLAB_HIP_ARCHS PREPEND --offload-arch= OUTPUT_VARIABLE offload)
# The thread-trace decoder maps instructions to source lines through DWARF 4.
gemmlab_add_module(hip LANGUAGE HIP SOURCES ../gpu/gpu_backend.hip ../matrix_check.hip platform.hip
  ARCHS ${GEMMLAB_HIP_ARCHS} BLAS ${blas} BLAS_NAME rocBLAS COMPAT cuda_names
  OPTIONS -g -gdwarf-4
  RECIPE ${GEMMLAB_HIP_RECIPE_FLAGS} ${offload} -fPIC -fvisibility=hidden -x hip
  RECIPE_LINK -L${runtime_folder} -lamdhip64 ${link_blas})
target_link_libraries(gemmlab_hip PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(gemmlab_hip PRIVATE ${GEMMLAB_WARNINGS}
  $<$<COMPILE_LANGUAGE:HIP>:-Wno-unknown-warning-option>)
