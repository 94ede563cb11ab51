// Every kernel that a run on one backend can choose from.
#pragma once

#include "catalogue/sources.hpp"

namespace gemmlab {

// What the user brings.
struct UserKernels {
  Strings plugins;
  std::vector<KernelFile> files;
  Wishes wishes;
  // Each file has the same calls, and takes those whose functions it has.
  bool calls_are_shared = false;
};

class Catalogue {
 public:
  // Compiles the user's files. Throws InputError if the backend or one of them cannot be used, or
  // if no kernel has one of the parameters.
  Catalogue(const BackendTraits& backend, const Installation& installation, const fs::path& cache,
            const UserKernels& users, Worker& worker);

  // The user's kernels come first, and replace shipped ones of the same name.
  [[nodiscard]] const std::vector<Kernel>& kernels() const { return kernels_; }
  [[nodiscard]] const Compiler& compiler() const { return compiler_; }
  [[nodiscard]] bool has_faulty_kernels() const;
  // Returns null if there is no baseline for the task's problem and element type.
  [[nodiscard]] const Kernel* baseline_for(const Task& task) const;

 private:
  void add_users(std::vector<Kernel> found, Origin origin, const std::string& file,
                 const std::vector<Kernel>& shipped);
  void require_declared(const ParamSweeps& params, const std::vector<Kernel>& shipped) const;

  Compiler compiler_;
  std::vector<Kernel> kernels_;
};

}  // namespace gemmlab
