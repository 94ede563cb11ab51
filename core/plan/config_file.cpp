#include "plan/config_file.hpp"

#include <cctype>
#include <span>

#include "plan/kernel_keys.hpp"
#include "plan/keys.hpp"
#include "plan/yaml_tree.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace gemmlab {
namespace {

// YAML takes `n:1024` for one word, and its own error would point at the next line.
void require_space_after_keys(const std::string& text, const std::string& name) {
  int number = 0;
  int open_brackets = 0;
  for (const std::string& raw : split(text, '\n')) {
    ++number;
    const std::string line = trimmed(raw.substr(0, raw.find('#')));
    const std::size_t colon =
        line.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    const bool glued = colon > 0 && colon != std::string::npos && colon + 1 < line.size() &&
                       line[colon] == ':' &&
                       std::isspace(static_cast<unsigned char>(line[colon + 1])) == 0;
    if (glued && open_brackets == 0) {
      throw InputError("{}:{}: {} needs a space after the colon: {}", name, number, shown(line),
                       shown(line.substr(0, colon + 1) + " " + line.substr(colon + 1)));
    }
    open_brackets +=
        static_cast<int>(std::ranges::count(line, '[') - std::ranges::count(line, ']'));
  }
}

ConfigKey::Scope scope_of(const std::string& key) {
  if (const ConfigKey* known = find_key(key)) return known->scope;
  return key.starts_with("params") ? ConfigKey::Scope::kAnywhere : ConfigKey::Scope::kTopLevel;
}

class Reader {
 public:
  explicit Reader(const std::string& name) : name_(name) {}

  Layers read(const YamlNode& root) {
    if (root.kind == YamlNode::Kind::kNull)
      throw InputError("{}:1: the file has no keys; a config has lines such as 'n: 1024'", name_);
    read_map(root, layers_.file, "a config");
    return std::move(layers_);
  }

 private:
  [[nodiscard]] Item item(const YamlNode& node) const {
    return {node.text, name_.empty() ? "in the call" : fmt::format("{}:{}", name_, node.line)};
  }

  template <class Visit>
  void for_each_key(const YamlNode& map, const std::string& what, Visit visit) const {
    if (map.kind != YamlNode::Kind::kMap && map.kind != YamlNode::Kind::kNull) {
      throw InputError("{}: {} is made of 'key: value' pairs", item(map).where, what);
    }
    for (std::size_t at = 0; at + 1 < map.children.size(); at += 2) {
      const Item key = item(map.children[at]);
      if (contains(key.text, ":"))
        throw InputError("{}: {} needs a space after the colon", key.where, shown(key.text));
      visit(key, map.children[at + 1]);
    }
  }

  static void claim(std::map<std::string, std::string>& seen, const std::string& key,
                    const Item& typed) {
    const auto [first, is_new] = seen.try_emplace(key, typed.where);
    if (!is_new)
      throw InputError("{}: the key {} is repeated; it is first set at {}", typed.where,
                       shown(typed.text), first->second);
  }

  void read_map(const YamlNode& map, Layer& layer, const std::string& what) {
    std::map<std::string, std::string> seen;
    for_each_key(map, what, [&](const Item& typed, const YamlNode& value) {
      const bool is_case = what == "a case";
      if (is_case && lowercase(typed.text) == "count") {  // traces write it; it has no effect
        parse_number(item(value), "count");
        return;
      }
      const std::string key = canonical_key(typed);
      claim(seen, key, typed);
      const ConfigKey::Scope scope = scope_of(key);
      if ((&layer != &layers_.file && scope == ConfigKey::Scope::kTopLevel) ||
          (is_case && scope == ConfigKey::Scope::kOutsideCases))
        throw InputError("{}: {} cannot be set inside {}", typed.where, key, what);
      if (key == "without_gpu") {
        read_map(value, layers_.without_gpu, key);
      } else if (key == "cases") {
        if (value.kind != YamlNode::Kind::kList || value.children.empty())
          throw InputError("{}: cases takes a list of {{key: value}} entries", typed.where);
        for (const YamlNode& entry : value.children)
          read_map(entry, layers_.cases.emplace_back(), "a case");
      } else if (key == "kernel") {
        for (const YamlNode& entry : one_or_more(value))
          layers_.kernels.push_back(kernel_in(entry));
      } else if (key == "plugin") {
        for (const YamlNode& entry : one_or_more(value)) layers_.plugins.push_back(path_in(entry));
      } else if (key == "inputs_from") {
        for (const Item& file :
             value.kind == YamlNode::Kind::kList ? files_in(value) : items_of(typed, value))
          layer[key].push_back({folder() / file.text, file.where});
      } else if (const KernelKey* kernel_key = find_kernel_key(key)) {
        read_kernel_key(*kernel_key, typed, value, layers_.every_kernel);
      } else if (is_case && key == "variants" && value.kind == YamlNode::Kind::kScalar) {
        layer[key] = {item(value)};  // one name, which may hold commas
      } else if (key == "params") {
        for_each_key(value, key, [&](const Item& name, const YamlNode& values) {
          claim(seen, param_key(name), name);
          layer[param_key(name)] = items_of(name, values);
        });
      } else {
        layer[key] = items_of(typed, value);
      }
    });
  }

  static std::span<const YamlNode> one_or_more(const YamlNode& value) {
    return value.kind == YamlNode::Kind::kList ? std::span(value.children) : std::span(&value, 1);
  }

  // Relative paths in a config start from the config's own folder.
  [[nodiscard]] fs::path folder() const { return fs::path(name_).parent_path(); }

  [[nodiscard]] std::string path_in(const YamlNode& node) const {
    if (node.kind != YamlNode::Kind::kScalar)
      throw InputError("{}: this must be a file's name", item(node).where);
    return folder() / node.text;
  }

  // Their names may hold commas.
  [[nodiscard]] Items files_in(const YamlNode& list) const {
    Items files;
    for (const YamlNode& entry : list.children) files.push_back(item(entry));
    return files;
  }

  // {BM: 64} is BM=64.
  void read_kernel_key(const KernelKey& key, const Item& typed, const YamlNode& value,
                       KernelSpec& spec) const {
    if (value.kind == YamlNode::Kind::kMap && key.name != "call") {
      return for_each_key(value, key.name, [&](const Item& name, const YamlNode& part) {
        if (!part.children.empty())
          throw InputError("{}: {} takes one value", name.where, shown(name.text));
        key.add(
            spec,
            {name.text + (part.kind == YamlNode::Kind::kNull ? "" : "=" + part.text), name.where},
            folder());
      });
    }
    Strings texts;
    for (const YamlNode& node : one_or_more(value)) {
      if (node.kind != YamlNode::Kind::kScalar)
        throw InputError(
            "{}: {} takes text, or a list of texts; put it in quotes if it has braces or a colon",
            typed.where, key.name);
      texts.push_back(node.text);
    }
    // For these two keys, a list holds the parts of one value.
    if (key.name == "cflags" || key.name == "multiple")
      texts = {joined(texts, key.name == "cflags"                            ? " "
                             : texts.size() == 3 && !contains(texts[0], "=") ? "x"
                                                                             : ",")};
    for (const std::string& text : texts) key.add(spec, {text, item(value).where}, folder());
  }

  [[nodiscard]] KernelSpec kernel_in(const YamlNode& entry) const {
    if (entry.kind != YamlNode::Kind::kMap) return {path_in(entry)};
    KernelSpec spec;
    std::map<std::string, std::string> seen;
    for_each_key(entry, "a kernel", [&](const Item& typed, const YamlNode& value) {
      const std::string name = normalised_key(typed);
      const KernelKey* key = find_kernel_key(name);
      claim(seen, key != nullptr ? key->name : name, typed);
      if (key != nullptr) return read_kernel_key(*key, typed, value, spec);
      Strings known{"file", "name"};
      for (const KernelKey& other : kernel_keys()) known.push_back(other.name);
      if (!contains(known, name))
        throw InputError("{}: a kernel has no key {}{}", typed.where, shown(typed.text),
                         suggestion(name, known));
      if (name == "name" && value.kind != YamlNode::Kind::kScalar)
        throw InputError("{}: a kernel's name must be one word", typed.where);
      name == "file" ? spec.file = path_in(value) : spec.name = value.text;
    });
    if (spec.file.empty())
      throw InputError("{}: this kernel needs the key file", item(entry).where);
    return spec;
  }

  [[nodiscard]] Items items_of(const Item& key, const YamlNode& value) const {
    if (value.kind == YamlNode::Kind::kScalar) return split_list(item(value), true);
    if (value.kind == YamlNode::Kind::kMap)
      throw InputError("{}: {} takes a value or a list, not further keys", key.where,
                       shown(key.text));
    if (value.children.empty()) throw InputError("{}: {} has no value", key.where, shown(key.text));
    Items items;
    const YamlNode* previous = nullptr;
    for (const YamlNode& child : value.children) {
      if (child.kind != YamlNode::Kind::kScalar)
        throw InputError("{}: the list of {} must hold plain values", item(child).where,
                         shown(key.text));
      // YAML has already cut [4,096] in two, so the halves are joined again to refuse it as
      // ambiguous.
      if (previous != nullptr && previous->offset + previous->text.size() + 1 == child.offset) {
        split_list({previous->text + "," + child.text, item(child).where}, false);
      }
      for (Item& part : split_list(item(child), true)) items.push_back(std::move(part));
      previous = &child;
    }
    return items;
  }

  const std::string& name_;
  Layers layers_;
};

}  // namespace

Layers parse_config(const std::string& text, const std::string& name) {
  // Text pasted from a web page or a chat has these in place of plain spaces and quotes.
  std::string plain = replaced(text, "\u00A0", " ");
  for (const char* quote : {"\u201C", "\u201D"}) plain = replaced(std::move(plain), quote, "\"");
  require_space_after_keys(plain, name);
  return Reader(name).read(parse_yaml(plain, name));
}

void add_keys_of_call(Layers& layers, const std::string& json) {
  const std::string no_name;
  const Layers call = Reader(no_name).read(parse_yaml(json, "--keys"));
  // Beside cases, the other keys are their defaults, as in a file.
  for (const auto& [key, items] : call.file)
    (call.cases.empty() ? layers.flags : layers.file)[key] = items;
  for (const auto& [key, items] : call.without_gpu) layers.without_gpu[key] = items;
  if (!call.cases.empty()) layers.cases = call.cases;
  if (!call.kernels.empty()) layers.kernels = call.kernels;
  if (!call.plugins.empty()) layers.plugins = call.plugins;
  layers.kernel_flags = overlaid(layers.kernel_flags, call.every_kernel);
}

Layers read_config_file(const std::string& path) {
  return parse_config(read_text_file(path, kMostConfigBytes), path);
}

}  // namespace gemmlab
