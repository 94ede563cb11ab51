if(NOT TARGET gemmlab_cpu_runtime)
  return()
endif()

# The GPUs' backend, on the cpu backend's stand-in for gfx942.
gemmlab_add_blas_module(emulated BACKEND cpu LANGUAGE CXX SOURCE gpu/backend.hip
  KERNELS ${GEMMLAB_BLAS_KERNELS} LIBRARIES gemmlab_cpu_runtime)

function(gemmlab_add_helper target kind source)
  if(kind STREQUAL PROGRAM)
    add_executable(${target} ${source})
  else()
    add_library(${target} ${kind} ${source})
  endif()
  target_compile_options(${target} PRIVATE ${GEMMLAB_WARNINGS} $<$<CONFIG:Release>:-O1>)
  target_link_libraries(${target} PRIVATE ${ARGN} ${CMAKE_DL_LIBS})
endfunction()

gemmlab_add_helper(gemmlab_blas_tests PROGRAM library_test.cpp gemmlab_blas GTest::gmock)
target_compile_definitions(gemmlab_blas_tests PRIVATE
  GEMMLAB_CUDA_RUNTIME="${CUDA_cudart_LIBRARY}" GEMMLAB_HIP_RUNTIME="${GEMMLAB_HIP_RUNTIME}")
add_dependencies(gemmlab_blas_tests gemmlab_blas_emulated)

# The library reads its environment once, so each setting is a run of its own.
function(gemmlab_test_blas name)
  add_test(NAME Blas.${name} COMMAND gemmlab_blas_tests --gtest_brief=1)
  set_tests_properties(Blas.${name} PROPERTIES ENVIRONMENT "${ARGN}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()
gemmlab_test_blas(OnTheHost GEMMLAB_BLAS_BACKEND=cpu)
gemmlab_test_blas(Emulated GEMMLAB_BLAS_BACKEND=emulated)
gemmlab_test_blas(EmulatedWithNoWorkspace GEMMLAB_BLAS_BACKEND=emulated GEMMLAB_WORKSPACE_MIB=0)
gemmlab_test_blas(EmulatedWithLittleWorkspace GEMMLAB_BLAS_BACKEND=emulated GEMMLAB_WORKSPACE_MIB=1)
gemmlab_test_blas(OnAGpu GEMMLAB_BLAS_BACKEND=)
gemmlab_test_blas(OnAGpuWithLittleWorkspace GEMMLAB_BLAS_BACKEND= GEMMLAB_WORKSPACE_MIB=400)
gemmlab_test_blas(OnAGpuWithNoWorkspace GEMMLAB_BLAS_BACKEND= GEMMLAB_WORKSPACE_MIB=0)
gemmlab_test_blas(OnAGpuInNativeArithmetic GEMMLAB_BLAS_BACKEND= GEMMLAB_NATIVE=1)
# They count the device's free memory.
set_tests_properties(Blas.OnAGpu Blas.OnAGpuWithLittleWorkspace Blas.OnAGpuWithNoWorkspace
  Blas.OnAGpuInNativeArithmetic PROPERTIES RUN_SERIAL ON)

# For tests/cli/preload_test.cpp.
gemmlab_add_helper(gemmlab_mock_vendor SHARED mock_vendor.cpp)
set_target_properties(gemmlab_mock_vendor PROPERTIES OUTPUT_NAME cublas.mock)
gemmlab_add_helper(gemmlab_vendor_client MODULE vendor_client.cpp gemmlab_mock_vendor)
gemmlab_add_helper(gemmlab_client_host PROGRAM client_host.cpp)
target_compile_definitions(gemmlab_client_host PRIVATE GEMMLAB_VENDOR_CLIENT="$<TARGET_FILE:gemmlab_vendor_client>")
add_dependencies(gemmlab_client_host gemmlab_vendor_client gemmlab_blas_emulated)
add_dependencies(gemmlab_tests gemmlab_client_host)

if(GEMMLAB_CUDA_ARCHS)
  find_package(CUDAToolkit REQUIRED)
endif()
if(TARGET CUDA::cublas AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.5)
  gemmlab_add_helper(gemmlab_unchanged_program PROGRAM unchanged_program_test.cpp CUDA::cudart CUDA::cublas CUDA::cublasLt GTest::gmock)
  add_dependencies(gemmlab_unchanged_program gemmlab_preload gemmlab_blas_cuda)
  add_test(NAME Blas.AProgramIsUnchangedByThePreload COMMAND gemmlab_unchanged_program --gtest_brief=1)
  set_tests_properties(Blas.AProgramIsUnchangedByThePreload PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    RUN_SERIAL ON ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:gemmlab_preload>)
endif()

if(TARGET CUDA::cublasLt)
  gemmlab_add_helper(gemmlab_lt_client PROGRAM lt_client.cpp gemmlab_mock_vendor CUDA::cublasLt)
  add_dependencies(gemmlab_tests gemmlab_lt_client)
endif()

# So that the example is compiled and linted.
if(TARGET CUDA::cusolver AND TARGET CUDA::cublas)
  gemmlab_add_helper(gemmlab_cholesky PROGRAM ${PROJECT_SOURCE_DIR}/examples/cholesky/cholesky.cpp
    gemmlab_blas CUDA::cudart CUDA::cublas CUDA::cusolver)
endif()
