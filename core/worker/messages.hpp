// What passes between the runner and its worker, one JSON object a line.
#pragma once

#include <map>

#include "backends/device.hpp"
#include "measure/trial.hpp"
#include "support/json.hpp"

namespace gemmlab {

using ParamValues = std::map<std::string, int>;

// A variant in one data type, as a module describes it. With an `absence`, it cannot run here.
struct Offer {
  std::string name, summary, problem, dtype;
  std::vector<Param> params;
  bool host = false;
  std::string module, source, code_hash, absence;
  std::string kernel_regex = {};
  Sizes built_for = {};
  bool adds_only = false;
};

// NOLINTNEXTLINE(bugprone-exception-escape): Json's destructor allocates
struct BackendStatus {
  std::string name;
  bool driver_present = false;
  std::string load_error, device_error;
  std::vector<DeviceInfo> devices;
  std::vector<Offer> offers;
  Json versions = Json::object();
};

struct DeviceChoice {
  std::string backend;
  int index = 0;
  std::string arch;
};

struct Entry {
  std::string module, variant;
  ParamValues params;
};

GEMMLAB_JSON_FIELDS(Param, name, default_value, built)
GEMMLAB_JSON_FIELDS(Offer, name, summary, problem, dtype, params, host, module, source, code_hash,
                    absence, kernel_regex, built_for, adds_only)
GEMMLAB_JSON_FIELDS(DeviceInfo, backend, name, arch, index, multiprocessors, memory_bytes, emulated,
                    shares_host_memory, is_gpu, has_fp64)
GEMMLAB_JSON_FIELDS(BackendStatus, name, load_error, device_error, devices, offers, versions)
GEMMLAB_JSON_FIELDS(DeviceChoice, backend, index, arch)
GEMMLAB_JSON_FIELDS(Entry, module, variant, params)
GEMMLAB_JSON_FIELDS(Settings, alpha, beta, pad, inputs, cache, batch, threads)
GEMMLAB_JSON_FIELDS(Task, problem, dtype, m, n, k, settings, seed, keys)
GEMMLAB_JSON_FIELDS(Protocol, repetitions, warmup, timeout, timed, dry_run, list_kernels, screening)
GEMMLAB_JSON_FIELDS(Outcome, status, reason, samples_ms, extras)

}  // namespace gemmlab
