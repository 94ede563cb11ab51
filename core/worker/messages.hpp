// What passes between the runner and its worker, one JSON object a line. wire.hpp has the format.
#pragma once

#include "model/case.hpp"
#include "model/device_info.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gemmlab {

// A user's file cannot be loaded.
struct FileFault : InputError {
  FileFault(Cause its_cause, const std::string& message)
      : InputError("{}", message), cause(its_cause) {}
  Cause cause;
};

struct BackendStatus {
  std::string name;
  bool driver_present = false;
  std::string load_error, device_error;
  std::string obstacle;  // what keeps this process from the cards, if the driver is present
  std::vector<DeviceInfo> devices;
  std::vector<Kernel> kernels;  // those that were built with it
  Versions versions;
};

struct DeviceChoice {
  std::string backend;
  int index = 0;
  std::string arch;
};

// The value of an optional parameter that leaves the function its own default.
inline constexpr int kUnsetInPython = -1;

struct PythonFunction {
  std::string name;
  // Each parameter that gets something, with the name of that operand, scalar, size or --set.
  std::vector<std::pair<std::string, std::string>> arguments;
  Strings required;  // its parameters that have no default

  // What it is meant for, as far as its file says.
  std::optional<ElementType> dtype;
  Settings settings;
  Sizes sizes = {}, multiples = {};
  bool is_dense = false, keeps_b = false;
};

struct PythonFile {
  std::vector<PythonFunction> functions;  // those that were asked for
  Strings helpers;  // that have a kernel's form, and are left out as others call them
  Strings names;    // of all its functions
  bool runs_natively_on_host = false;  // it needs no interpreter for Triton there
  Fields versions;
  std::string code_hash;
  std::string refusal;    // why it has no function, if it does other work than a product
  std::string extension;  // the CUDA source that it loads, which the runner must build
};

struct PythonSurvey {
  std::string program, version;
  std::vector<std::pair<std::string, std::string>> packages;  // a line of text about each
};

// A setup, as much of it as a worker needs.
struct Entry {
  std::string module, variant;  // by its name in the module
  ParamValues params;           // with its bindings
  Limits added_limits = {};
  std::string name = {}, shown_params = {}, code_hash = {};
  Extras extras = {};  // those of a user's function follow from its parameters
  std::string script = {};
  bool is_only_for_ratios = false;

  [[nodiscard]] bool is_python() const { return !script.empty(); }

  static Entry of(const Setup& setup, const Task& task) {
    const Kernel& kernel = *setup.kernel;
    Limits limits = setup.added_limits();
    if (kernel.may_add_to_c() && task.settings.beta == 1)
      limits.no_beta = limits.product_only = false;
    ParamValues params = kernel.with_defaults(setup.params);
    params.insert(kernel.invocation.bindings.begin(), kernel.invocation.bindings.end());
    return {setup.module.path,
            kernel.entry.empty() ? kernel.name : kernel.entry,
            params,
            limits,
            kernel.name,
            describe(setup.params),
            setup.module.code_hash,
            kernel.extras,
            kernel.script};
  }
};

}  // namespace gemmlab
