#pragma once

#include <gemmlab/module.hpp>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace gemmlab {

// Ordered, so that records read in the documented order.
using Json = nlohmann::ordered_json;

// Compiler messages and file names need not be UTF-8. Such bytes are replaced, not fatal.
inline std::string to_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline void to_json(Json& json, GemmLayout layout) { json = layout.name(); }

inline Json to_object(const Fields& fields) {
  Json object = Json::object();
  for (const auto& field : fields) {
    std::visit([&](const auto& value) { object[field.first] = value; }, field.second);
  }
  return object;
}

}  // namespace gemmlab

// An empty optional is null.
template <class T>
  requires(!std::is_same_v<T, gemmlab::Json>)
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(gemmlab::Json& json, const std::optional<T>& value) {
    json = value ? gemmlab::Json(*value) : gemmlab::Json();
  }
  static void from_json(const gemmlab::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

// NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE, which before 3.12 does not serve ordered_json.
#define GEMMLAB_JSON_FIELDS(Type, ...)                                                 \
  inline void to_json(gemmlab::Json& nlohmann_json_j, const Type& nlohmann_json_t) {   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))           \
  }                                                                                    \
  inline void from_json(const gemmlab::Json& nlohmann_json_j, Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))         \
  }
