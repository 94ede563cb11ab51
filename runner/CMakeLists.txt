# The runner compiles most of the core's sources itself, as two large units. The same templates are
# then instantiated twice and not a dozen times, which takes a third as long. The tests link the
# core's libraries, and so hold each folder to its dependencies.
function(gemmlab_join_folders unit)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;SOURCES")
  set(joined "")
  foreach(folder IN LISTS arg_FOLDERS)
    get_target_property(sources gemmlab_${folder} SOURCES)
    list(APPEND joined ${sources})
  endforeach()
  add_library(${unit} OBJECT)
  gemmlab_add_host_sources(${unit} SOURCES ${joined} ${arg_SOURCES})
  target_link_libraries(${unit} PRIVATE gemmlab_runner_headers)
  target_link_libraries(runner PRIVATE ${unit})
endfunction()

add_library(gemmlab_runner_headers INTERFACE)
target_include_directories(gemmlab_runner_headers INTERFACE . ../core ../core/include)
target_compile_definitions(gemmlab_runner_headers INTERFACE GEMMLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gemmlab_runner_headers INTERFACE
  spdlog::spdlog nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp Threads::Threads ${CMAKE_DL_LIBS})

add_executable(runner command_line.cpp $<TARGET_OBJECTS:gemmlab_check> $<TARGET_OBJECTS:gemmlab_problems>)
set_target_properties(runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_options(runner PRIVATE ${GEMMLAB_WARNINGS} $<$<CONFIG:Release>:-Og>)
target_link_libraries(runner PRIVATE gemmlab_runner_headers gemmlab_machine CLI11::CLI11)

file(GLOB_RECURSE commands CONFIGURE_DEPENDS *.cpp)
list(FILTER commands EXCLUDE REGEX "/command_line.cpp$")
gemmlab_join_folders(gemmlab_runner_commands SOURCES ${commands} FOLDERS worker results run report inspect profile)
gemmlab_join_folders(gemmlab_runner_planning FOLDERS support model backends measure compile catalogue plan)

# The runner takes its command from the name that it is called by.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(name acc_bench_smm acc_bench_trans)
  file(CREATE_LINK runner ${PROJECT_BINARY_DIR}/bin/${name} SYMBOLIC)
endforeach()
