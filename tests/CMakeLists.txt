gemmlab_find_googletest()
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp cli/*.cpp)
add_executable(gemmlab_tests)
gemmlab_add_host_sources(gemmlab_tests BY_FOLDER SOURCES ${sources})
target_include_directories(gemmlab_tests PRIVATE .)
target_compile_options(gemmlab_tests PRIVATE $<$<CONFIG:Release>:-O0>)
target_compile_definitions(gemmlab_tests PRIVATE
  GEMMLAB_PROJECT="${PROJECT_SOURCE_DIR}" GEMMLAB_BUILD="${PROJECT_BINARY_DIR}"
  GEMMLAB_CMAKE="${CMAKE_COMMAND}" GEMMLAB_SOURCE_FACTS="${GEMMLAB_SOURCE_FACTS}")
target_sources(gemmlab_tests PRIVATE $<TARGET_OBJECTS:gemmlab_check> $<TARGET_OBJECTS:gemmlab_problems>)
target_link_libraries(gemmlab_tests PRIVATE gemmlab_runner_headers gemmlab_runner_results
  gemmlab_runner_planning gemmlab_runner_worker gemmlab_machine GTest::gmock_main)
add_dependencies(gemmlab_tests gemmlab_everything)
gtest_discover_tests(gemmlab_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 900)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/TakeTurns.cmake)

# Those that need no runner and no backend, for a build with sanitizers.
file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(gemmlab_core_tests EXCLUDE_FROM_ALL)
gemmlab_add_host_sources(gemmlab_core_tests BY_FOLDER SOURCES ${sources})
target_compile_definitions(gemmlab_core_tests PRIVATE GEMMLAB_PROJECT="${PROJECT_SOURCE_DIR}")
target_link_libraries(gemmlab_core_tests PRIVATE gemmlab_core GTest::gmock_main)
set_target_properties(gemmlab_core_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # the lint has them already

# These are kernels themselves, so they are built as the cpu backend's variants are.
if(TARGET gemmlab_cpu_runtime)
  file(GLOB sources CONFIGURE_DEPENDS emulation/*.cpp)
  add_executable(gemmlab_emulation_tests)
  gemmlab_add_host_sources(gemmlab_emulation_tests SOURCES ${sources})
  file(GLOB snitch_kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/variants/gemm/snitch/snitch_*.cpp)
  target_sources(gemmlab_emulation_tests PRIVATE ${snitch_kernels}
    ${PROJECT_SOURCE_DIR}/core/backends/cpu/watch/request_cost.cpp)
  target_include_directories(gemmlab_emulation_tests PRIVATE ${PROJECT_SOURCE_DIR}/variants)
  target_compile_options(gemmlab_emulation_tests PRIVATE -fno-strict-aliasing -Wno-unknown-pragmas)
  target_link_libraries(gemmlab_emulation_tests PRIVATE gemmlab_cpu_runtime gemmlab_machine GTest::gmock_main)
  gtest_discover_tests(gemmlab_emulation_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

  add_test(NAME Slurm.AJobArrayIsCancelledResumedAndMerged
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm/job_array.sh $<TARGET_FILE:runner>)
  set_tests_properties(Slurm.AJobArrayIsCancelledResumedAndMerged PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()

add_subdirectory(blas)

# Each page of the manual that shows a command for the CPU is run.
find_program(GEMMLAB_PYTHON python3)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  file(STRINGS ${page} blocks REGEX "^```console$")
  get_filename_component(name ${page} NAME_WE)
  if(blocks AND TARGET gemmlab_cpu)
    add_test(NAME Manual.${name}
      COMMAND ${GEMMLAB_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/docs/run_page.py ${PROJECT_BINARY_DIR}/bin ${page})
    set_tests_properties(Manual.${name} PROPERTIES TIMEOUT 600 DISABLED $<NOT:$<BOOL:${GEMMLAB_PYTHON}>>)
  endif()
endforeach()

if(TARGET gemmlab_cpu)
  add_test(NAME Python.ThePackage COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(Python.ThePackage PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1500 COST 100)
endif()

# Small changes can make ptxas wait after each wgmma, which costs a fifth of the speed. It only
# mentions that in passing.
if(GEMMLAB_CUDA_ARCHS MATCHES "90")
  add_test(NAME NvidiaCode.WgmmaInstructionsOverlap
    COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -arch=sm_90a --expt-relaxed-constexpr -cubin -Xptxas=-v
      -I${PROJECT_SOURCE_DIR}/core/include/gemmlab/compat/cuda -I${PROJECT_SOURCE_DIR}/core/include
      -I${PROJECT_BINARY_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/kernels/one_wgmma.cu -o one_wgmma.cubin)
  set_tests_properties(NvidiaCode.WgmmaInstructionsOverlap PROPERTIES
    PASS_REGULAR_EXPRESSION "Used [0-9]+ registers" FAIL_REGULAR_EXPRESSION "are serialized")
endif()

add_test(NAME Arm.HostSimdBuildsAndIsRight COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/arm/run.sh)
set_tests_properties(Arm.HostSimdBuildsAndIsRight PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

# Kernel files that the tests compile on demand. This target is never built: it tells clang-tidy
# how to read them.
file(GLOB kernels CONFIGURE_DEPENDS arm/*.cpp lint/*.cpp kernels/*.hip ${PROJECT_SOURCE_DIR}/examples/*.hip
  ${PROJECT_SOURCE_DIR}/examples/*.cpp ${PROJECT_SOURCE_DIR}/cmake/*.cpp ${PROJECT_SOURCE_DIR}/scripts/*.cpp)
# Like the .cu files, this one is C++ only after the runner has rewritten it.
list(FILTER kernels EXCLUDE REGEX "/amd_loads.hip$")
add_library(gemmlab_test_kernels OBJECT EXCLUDE_FROM_ALL ${kernels})
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
target_include_directories(gemmlab_test_kernels PRIVATE ${PROJECT_BINARY_DIR}/include
  ${PROJECT_SOURCE_DIR}/core/include ${PROJECT_SOURCE_DIR}/core/include/gemmlab/compat/cpu
  ${PROJECT_SOURCE_DIR}/core/include/gemmlab/compat/cuda_names)
if(TARGET gemmlab_openblas AND TARGET gemmlab_xsmm) # the stand-ins that this build leaves out
  target_sources(gemmlab_test_kernels PRIVATE ${PROJECT_SOURCE_DIR}/variants/stack/vendor_openblas.cpp
    ${PROJECT_SOURCE_DIR}/variants/transpose/vendor_openblas.cpp)
  target_link_libraries(gemmlab_test_kernels PRIVATE gemmlab_openblas)
endif()
