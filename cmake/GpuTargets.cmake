# Finds the GPUs in this machine, and turns them into the compilers' targets.

# Sets `result` to the architectures under the AMD driver's folder of nodes. Anyone may read it.
function(gemmlab_amd_cards result nodes)
  set(archs "")
  file(GLOB files "${nodes}/*/properties")
  # A Slurm job may not be allowed to read the files of other jobs' cards, so errors are ignored.
  execute_process(COMMAND cat /dev/null ${files} OUTPUT_VARIABLE text ERROR_QUIET)
  string(REGEX MATCHALL "gfx_target_version [1-9][0-9]*" versions "${text}")
  foreach(version IN LISTS versions)
    # 90402 is gfx942, and 90010 is gfx90a.
    string(REGEX MATCH "([0-9]+)0([0-9])([0-9][0-9])$" version "${version}")
    math(EXPR step "1${CMAKE_MATCH_3} - 100")
    string(SUBSTRING 0123456789abcdef ${step} 1 step)
    list(APPEND archs gfx${CMAKE_MATCH_1}${CMAKE_MATCH_2}${step})
  endforeach()
  list(REMOVE_DUPLICATES archs)
  set(${result} ${archs} PARENT_SCOPE)
endfunction()

# Sets `result` to nvcc's flag for `arch`, given the text that lists its `known` targets. A card that
# is newer than those gets PTX, which its driver compiles. One that is older gets nothing.
function(gemmlab_nvcc_target result arch known)
  string(REPLACE sm_ "" wanted ${arch})
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  set(best 0)
  foreach(number IN LISTS known)
    if(number LESS_EQUAL wanted AND number GREATER best)
      set(best ${number})
    endif()
  endforeach()
  set(flag "")
  if(best EQUAL wanted)
    string(REGEX REPLACE "^90$" 90a best ${best}) # Hopper's own instructions need the suffix
    set(flag -gencode=arch=compute_${best},code=sm_${best})
  elseif(best)
    set(flag -gencode=arch=compute_${best},code=compute_${best})
  endif()
  set(${result} ${flag} PARENT_SCOPE)
endfunction()
