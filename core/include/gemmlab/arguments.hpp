// How a user's function is called. Its module says what kind each parameter is, as the compiler
// sees it. The runner adds their names, and says which argument each one gets.
#pragma once

#include <cstdint>
#include <string>

namespace gemmlab {

enum class ParameterKind : std::uint8_t {
  kOther,
  kInput,      // a pointer to constant elements
  kPointer,    // to elements that may be written
  kInputList,  // an array of pointers to constant elements
  kList,
  kReal,
  kInteger,
  kStream,
  kHandle,         // of cuBLAS or rocBLAS
  kTensor,         // of PyTorch, which carries its sizes
  kReturnedTensor  // not a parameter, but the function's result. It comes last
};

enum class Argument : std::uint8_t {
  kA,
  kB,
  kC,
  kBias,
  kScaleA,
  kScaleB,
  kListOfA,  // a pointer to each matrix of the batch
  kListOfB,
  kListOfC,
  kM,
  kN,
  kK,
  kLda,
  kLdb,
  kLdc,
  kStrideA,
  kStrideB,
  kStrideC,
  kBatchCount,
  kHasBias,
  kAlpha,
  kBeta,
  kStream,
  kHandle,
  kSetting  // the value that `--set` gives for the parameter's name
};

// The runner's answers reach the factory among its Params, under these names.
namespace binding {

inline std::string argument(std::size_t place) { return "argument_" + std::to_string(place) + "_"; }
inline constexpr const char* kOnDefaultStream = "on_default_stream_";
inline constexpr const char* kSynchronises = "synchronises_";
// A host function's threads get bands whose rows are a multiple of this. With 0 it has no bands.
inline constexpr const char* kRowsOfBands = "rows_of_bands_";
inline constexpr const char* kBatchOnGrid = "batch_on_grid_";    // a guessed grid has it along z
inline constexpr const char* kHasBatchAxis = "has_batch_axis_";  // its tensors have three axes
inline constexpr const char* kHasInnerN = "has_inner_n_";        // a Python function gets k for n
inline constexpr const char* kSharedArrays = "shared_arrays_";   // or -1, where `shared` is given

}  // namespace binding

}  // namespace gemmlab
