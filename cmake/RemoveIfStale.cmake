# Run at build time. Removes MODULE if one of the files in INPUTS has changed since it was built.
foreach(input IN LISTS INPUTS)
  if(EXISTS "${MODULE}" AND NOT "${MODULE}" IS_NEWER_THAN "${input}")
    message("gemmlab: ${input} has changed, so ${MODULE} is removed; `make` builds it again")
    file(REMOVE "${MODULE}")
  endif()
endforeach()
