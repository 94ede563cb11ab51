// What a source may use that only one maker's platform has, or that gemmlab does not have at all.
#pragma once

#include <map>

#include "backends/traits.hpp"
#include "compile/declarations.hpp"

namespace gemmlab {

// Names what the declaration uses that the platform of `maker` lacks, such as "inline PTX
// assembly". It is empty if there is nothing.
std::string foreign_construct(const Declaration& declaration, GpuMaker maker);
// The same for a feature that gemmlab supplies only in part, such as "PyTorch".
std::string partial_construct(const Declaration& declaration, GpuMaker maker);
// Whether a name looks like one that a GPU's compiler or runtime gives.
bool is_platform_word(const std::string& word);

// Whether it names a part of a platform of which the cpu backend has only the most used functions.
bool is_partly_emulated(const std::string& word);

// Maps a header's name to the text that replaces it, which may be empty.
using StandIns = std::map<std::string, std::string>;

// The stand-ins for the headers of other platforms that `source` includes.
StandIns stand_ins_for(const std::string& source, GpuMaker maker);

}  // namespace gemmlab
