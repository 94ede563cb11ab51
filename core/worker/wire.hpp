// The model's types as JSON, for the channel to a worker. Both ends are one program, so this format
// is free to change.
#pragma once

#include "backends/device.hpp"
#include "model/outcome.hpp"
#include "model/protocol.hpp"
#include "support/json.hpp"
#include "worker/messages.hpp"

template <>
struct nlohmann::adl_serializer<gemmlab::Fields> {
  static void to_json(gemmlab::Json& json, const gemmlab::Fields& fields) {
    json = gemmlab::to_object(fields);
  }
  static void from_json(const gemmlab::Json& json, gemmlab::Fields& fields) {
    for (const auto& [name, value] : json.items()) {
      auto& field = fields.emplace_back(name, std::nan("")).second;  // which JSON writes as null
      if (value.is_string()) field = value.get<std::string>();
      if (value.is_number_integer()) field = value.get<std::int64_t>();
      if (value.is_number_float()) field = value.get<double>();
    }
  }
};

namespace gemmlab {

inline void to_json(Json& json, ElementType type) { json = type.name(); }
inline void from_json(const Json& json, ElementType& type) {
  const std::optional<ElementType> found = ElementType::named(json.get<std::string>());
  if (!found) throw std::runtime_error("there is no element type " + to_text(json));
  type = *found;
}

inline void from_json(const Json& json, GemmLayout& layout) {
  const auto letters = json.get<std::string>();
  layout = {letters.at(0) == 'c', letters.at(1) == 'c', letters.at(2) == 'c'};
}

inline void to_json(Json& json, Precision precision) { json = precision.name(); }
inline void from_json(const Json& json, Precision& precision) {
  precision = Precision::from(json.get<std::string>()).value_or(Precision());
}

inline void to_json(Json& json, const Settings& settings) {
  for (const Setting& setting : all_settings())
    std::visit([&](const auto& value) { json[setting.name] = value; }, setting.of(settings));
}
inline void from_json(const Json& json, Settings& settings) {
  for (const Setting& setting : all_settings()) {
    if (const auto found = json.find(setting.name); found != json.end())
      std::visit([&](auto member) { found->get_to(settings.*member); }, setting.member);
  }
}

// JSON writes NaN as null, so a missing value is `false`.
inline void to_json(Json& json, Measured value) {
  json = value.is_known() ? Json(double{value}) : Json(false);
}
inline void from_json(const Json& json, Measured& value) {
  value = json.is_boolean() ? Measured()
          : json.is_null()  ? Measured(std::nan(""))
                            : Measured(json.get<double>());
}

inline void to_json(Json& json, const Metrics& metrics) {
  for (const Metric& metric : all_metrics()) json[metric.name] = metrics.*metric.member;
}
inline void from_json(const Json& json, Metrics& metrics) {
  for (const Metric& metric : all_metrics()) json.at(metric.name).get_to(metrics.*metric.member);
}

GEMMLAB_JSON_FIELDS(Task, problem, dtype, m, n, k, settings, seed)
GEMMLAB_JSON_FIELDS(Protocol, repetitions, warmup, timeout, draw, timed, is_brief, dry_run,
                    list_kernels, screening, watching)
GEMMLAB_JSON_FIELDS(DeviceChoice, backend, index, arch)

GEMMLAB_JSON_FIELDS(Param, name, default_value, built, is_optional)
GEMMLAB_JSON_FIELDS(Limits, m_multiple, n_multiple, k_multiple, pitch_multiple, square, dense,
                    product_only, adds_only, archs, no_alpha, no_beta, real_scalars)
GEMMLAB_JSON_FIELDS(Extras, batches, batch_strides, bias, activation, scales, needs_scales,
                    conjugates)
GEMMLAB_JSON_FIELDS(Entry, module, variant, params, added_limits, name, shown_params, code_hash,
                    extras, script, is_only_for_ratios)
GEMMLAB_JSON_FIELDS(PythonFunction, name, arguments, required, dtype, settings, sizes, multiples,
                    is_dense, keeps_b)
GEMMLAB_JSON_FIELDS(PythonFile, functions, helpers, names, runs_natively_on_host, versions,
                    code_hash, refusal, extension)
GEMMLAB_JSON_FIELDS(OwnMatrices, folder, hash, sizes, batch_count, broadcast, dtype, is_whole,
                    largest_entry, largest_sum)
GEMMLAB_JSON_FIELDS(PythonSurvey, program, version, packages)
GEMMLAB_JSON_FIELDS(BuiltModule, path, code_hash)
GEMMLAB_JSON_FIELDS(Kernel, name, summary, problem, dtype, dtypes_of_c, role, execution, file,
                    absence, params, limits, layouts, built_for, kernel_regex, signature, extras,
                    module)
GEMMLAB_JSON_FIELDS(DeviceInfo, backend, name, arch, index, multiprocessors, memory_bytes, emulated,
                    shares_host_memory, is_gpu, has_fp64, has_power_sensor)
GEMMLAB_JSON_FIELDS(Versions, platform, toolchain, libraries)
GEMMLAB_JSON_FIELDS(BackendStatus, name, load_error, device_error, devices, kernels, versions)
GEMMLAB_JSON_FIELDS(MatrixCheck, instruction, absence)

GEMMLAB_JSON_FIELDS(Sensors, clock_mhz, power_w, throttling)
GEMMLAB_JSON_FIELDS(WorstEntry, expected, got)
GEMMLAB_JSON_FIELDS(KernelUse, symbol, block_threads, dynamic_shared_bytes, registers, shared_bytes,
                    spill_bytes, occupancy)
GEMMLAB_JSON_FIELDS(Clues, unwritten, written_rows, written_columns, fitting_layout, not_finite,
                    looks_activated)
GEMMLAB_JSON_FIELDS(CodeSite, offsets)
GEMMLAB_JSON_FIELDS(Actor, action, thread, block, site)
GEMMLAB_JSON_FIELDS(AccessFinding, kind, severity, message, actors, array, index,
                    is_in_shared_memory, is_in_host_code)
GEMMLAB_JSON_FIELDS(Requests, count, cost, least_cost, worst_factor, worst_stride)
GEMMLAB_JSON_FIELDS(Traffic, global, shared)
GEMMLAB_JSON_FIELDS(SiteTraffic, site, traffic)
GEMMLAB_JSON_FIELDS(AccessReport, findings, traffic, was_stopped, omission)
GEMMLAB_JSON_FIELDS(Outcome, status, reason, samples_ms, metrics, worst_entry, cycle_counter,
                    is_modelled, sensors, paused_ms, reported, kernels, arch, timing, clues,
                    passing_precision, accesses, draw, warnings, has_own_threads, cause)

}  // namespace gemmlab
