// What a source may use that only one maker's platform has, or that gemmlab does not have at all.
#pragma once

#include <map>

#include "backends/traits.hpp"
#include "compile/declarations.hpp"

namespace gemmlab {

// Such as "inline PTX assembly". Empty if it uses nothing that the platform of `maker` lacks.
std::string foreign_construct(const Declaration& declaration, GpuMaker maker);
// Such as "PyTorch": something of which gemmlab gives that platform a part.
std::string partial_construct(const Declaration& declaration, GpuMaker maker);
// Whether a name looks like one that a GPU's compiler or runtime gives.
bool is_platform_word(const std::string& word);

// Headers, each with the text that stands in for it, which may be none.
using StandIns = std::map<std::string, std::string>;

// For the headers of other platforms that `source` includes.
StandIns stand_ins_for(const std::string& source, GpuMaker maker);

}  // namespace gemmlab
