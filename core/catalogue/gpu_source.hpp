// A user's HIP or CUDA file with its headers, as the backend's preprocessor reads it.
#pragma once

#include "catalogue/sources.hpp"
#include "compile/outline.hpp"

namespace gemmlab {

class GpuSource {
 public:
  // Throws InputError if it does not get through the preprocessor.
  GpuSource(KernelFile file, const Loading& loading);

  [[nodiscard]] const KernelFile& file() const { return file_; }
  [[nodiscard]] const Outline& outline() const { return *outline_; }
  // The words of the file, its headers, its macros and its calls, in every branch of each #if.
  [[nodiscard]] const Words& words() const { return words_; }
  // The GPU to emulate, if only that one's macros give the kernels their bodies.
  [[nodiscard]] const std::string& arch() const { return arch_; }
  // "src/kernel.cu:12"
  [[nodiscard]] std::string place_of(const Declaration& declaration) const;
  // The lines between a function's body and the code before it.
  [[nodiscard]] std::string text_above(const Declaration& function) const;
  // What one of the file's calls needs, once its macros are expanded.
  [[nodiscard]] Reach reach_of_call(const std::string& call) const;

  // Looks beside the file and its headers for sources that define the functions which `needed` only
  // declares. If it adds any, it reads the file again and returns true, and all pointers to the old
  // declarations become invalid.
  bool add_definitions_for(const Reach& needed);
  [[nodiscard]] bool was_added(const Declaration& declaration) const {
    return contains(further_sources_, declaration.file) &&
           !contains(file_.spec.flags.absolute().sources, declaration.file);
  }

  // Builds the file with `registrations` appended.
  [[nodiscard]] BuiltModule build(const std::string& registrations, const ParamValues& values,
                                  Words left_out, const BuildTarget& target, bool may_fail) const;

 private:
  // Returns the preprocessor's error, if any.
  std::optional<std::string> try_to_read();
  void read();
  void choose_macros(const std::string& named_arch);
  [[nodiscard]] CompileJob job_for(const ParamValues& values) const;

  KernelFile file_;
  Compiler& compiler_;
  ParamValues usual_values_;  // of the macros, for kernels that lack those parameters
  Strings further_sources_;
  std::string compilers_macros_, arch_;
  Preprocessed preprocessed_;
  Words words_;
  std::unique_ptr<Outline> outline_;
};

std::vector<const Declaration*> kernels_among(const Reach& reach);

}  // namespace gemmlab
