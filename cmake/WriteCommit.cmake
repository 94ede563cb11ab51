# Run at each build. Writes the source that names the commit, and touches it only if that changed.
cmake_minimum_required(VERSION 3.22)

set(commit "$Format:%h$") # `git archive` fills this in
if(commit MATCHES "Format")
  set(commit "")
  if(EXISTS ${ROOT}/.git)
    execute_process(COMMAND git -C ${ROOT} describe --always --dirty=-modified --exclude=*
      OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "const char* built_commit() { return \"${commit}\"; }\n")
