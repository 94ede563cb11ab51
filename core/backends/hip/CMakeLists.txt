if(NOT GEMMLAB_HIP_ARCHS)
  gemmlab_leave_out(hip "${GEMMLAB_NO_HIP}")
  return()
endif()

find_library(GEMMLAB_HIP_RUNTIME amdhip64 HINTS ${GEMMLAB_ROCM_ROOTS} PATH_SUFFIXES lib lib64 REQUIRED)
get_filename_component(runtime_folder ${GEMMLAB_HIP_RUNTIME} DIRECTORY)
find_library(GEMMLAB_ROCBLAS rocblas HINTS ${GEMMLAB_ROCM_ROOTS} PATH_SUFFIXES lib lib64)
find_path(GEMMLAB_ROCBLAS_HEADERS rocblas/rocblas.h HINTS ${GEMMLAB_ROCM_ROOTS} PATH_SUFFIXES include)
set(blas "")
if(GEMMLAB_ROCBLAS AND GEMMLAB_ROCBLAS_HEADERS)
  add_library(gemmlab_rocblas INTERFACE)
  target_include_directories(gemmlab_rocblas SYSTEM INTERFACE ${GEMMLAB_ROCBLAS_HEADERS})
  target_link_libraries(gemmlab_rocblas INTERFACE ${GEMMLAB_ROCBLAS})
  set(blas gemmlab_rocblas)
  set(link_blas -Wl,${GEMMLAB_ROCBLAS})
  find_library(GEMMLAB_HIPBLASLT hipblaslt HINTS ${GEMMLAB_ROCM_ROOTS} PATH_SUFFIXES lib lib64)
  find_path(GEMMLAB_HIPBLASLT_HEADERS hipblaslt/hipblaslt.h HINTS ${GEMMLAB_ROCM_ROOTS} PATH_SUFFIXES include)
  # Before ROCm 6 it had types of its own.
  if(GEMMLAB_HIPBLASLT AND GEMMLAB_HIPBLASLT_HEADERS AND hip_version VERSION_GREATER_EQUAL 6)
    target_include_directories(gemmlab_rocblas SYSTEM INTERFACE ${GEMMLAB_HIPBLASLT_HEADERS})
    target_link_libraries(gemmlab_rocblas INTERFACE ${GEMMLAB_HIPBLASLT})
    target_compile_definitions(gemmlab_rocblas INTERFACE GEMMLAB_HAS_HIPBLASLT)
  endif()
endif()

# So that a user's kernel gets the headers that the module was built with, and no other copy.
find_path(GEMMLAB_HIP_HEADERS hip/hip_runtime.h HINTS ${GEMMLAB_ROCM_ROOTS} PATH_SUFFIXES include REQUIRED)
set(headers ${GEMMLAB_HIP_HEADERS} ${GEMMLAB_ROCBLAS_HEADERS})
list(FILTER headers EXCLUDE REGEX "^/usr/include$|NOTFOUND$") # named early, it breaks #include_next
list(REMOVE_DUPLICATES headers)
list(TRANSFORM headers PREPEND -isystem)

list(TRANSFORM GEMMLAB_HIP_ARCHS PREPEND --offload-arch= OUTPUT_VARIABLE offload)
# The thread-trace decoder maps instructions to source lines through DWARF 4.
gemmlab_add_module(hip LANGUAGE HIP SOURCES ../gpu/gpu_backend.hip ../matrix_check.hip platform.hip
  ARCHS ${GEMMLAB_HIP_ARCHS} BLAS ${blas} BLAS_NAME rocBLAS COMPAT cuda_names
  OPTIONS -g -gdwarf-4
  RECIPE ${GEMMLAB_HIP_FLAGS} ${GEMMLAB_HIP_RECIPE_FLAGS} ${headers} ${offload} -fPIC -fvisibility=hidden -x hip
  RECIPE_LINK -L${runtime_folder} -lamdhip64 ${link_blas})
target_link_libraries(gemmlab_hip PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(gemmlab_hip PRIVATE ${GEMMLAB_WARNINGS}
  $<$<COMPILE_LANGUAGE:HIP>:-Wno-unknown-warning-option>)
