file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(runner)
gemmlab_add_host_sources(runner SOURCES ${sources})
set_target_properties(runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(runner PRIVATE .)
target_link_libraries(runner PRIVATE gemmlab_core CLI11::CLI11)

# The runner takes its command from the name that it is called by.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(name acc_bench_smm acc_bench_trans)
  file(CREATE_LINK runner ${PROJECT_BINARY_DIR}/bin/${name} SYMBOLIC)
endforeach()

get_property(modules GLOBAL PROPERTY GEMMLAB_MODULES)
if(modules)
  add_dependencies(runner ${modules})
endif()
