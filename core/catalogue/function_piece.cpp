#include "catalogue/function_piece.hpp"

#include <algorithm>

#include "catalogue/signature.hpp"
#include "catalogue/template_arguments.hpp"
#include "support/errors.hpp"
#include "support/tags.hpp"
#include "support/values.hpp"

namespace gemmlab {
namespace {

// From "// gemmlab: block=32 tile=64" above a function.
ParamValues annotation(const Declaration& function, const GpuSource& source) {
  ParamValues values;
  const std::string where = source.place_of(function);
  for (const Tag& tag : read_tags(source.text_above(function))) {
    if (tag.name == "backends" || tag.name == "name") continue;  // those are about the file
    if (tag.value.empty())
      throw InputError("{}: a gemmlab comment holds name=value pairs, not {}", where,
                       shown(tag.name));
    const std::string name = parse_param_name({tag.name, where});
    values[name] = static_cast<int>(
        parse_integer({tag.value, where}, name, is_geometry(name) ? 1 : 0, INT32_MAX));
  }
  return values;
}

// The default side of a block, halved until the kernel's launch bounds allow it.
int block_within_bounds(const Declaration& kernel) {
  const std::string& bounds = kernel.launch_bounds;
  const bool is_number =
      !bounds.empty() && bounds.find_first_not_of("0123456789") == std::string::npos;
  int block = kDefaultBlock;
  while (is_number && block > 1 && block * block > std::atoi(bounds.c_str())) block /= 2;
  return block;
}

// The parameters that get an argument. A launcher's last parameters keep their defaults, unless
// gemmlab has a value for them.
std::vector<Parameter> passed_parameters(const Declaration& function, const Outline& outline,
                                         const ParamSweeps& sweeps) {
  std::vector<Parameter> parameters = function.parameters;
  const auto keeps_default = [&](const Declaration* declared) {
    const Parameter& last = parameters.back();
    return declared->parameters.size() == function.parameters.size() &&
           !declared->parameters[parameters.size() - 1].default_value.empty() &&
           !argument_named(last.name) && !contains(last.declaration, "Stream") &&
           !sweeps.contains(lowercase(last.name));
  };
  while (!function.is_kernel && !parameters.empty() &&
         (keeps_default(&function) ||
          std::ranges::any_of(outline.named(function.name()), keeps_default)))
    parameters.pop_back();
  return parameters;
}

// What stands before a function's name in a call. A member's object is made once, and never
// destroyed, since the runtime may be gone by then.
std::string prefix_of(const Declaration& function, const Outline& outline) {
  if (function.owner.empty()) return {};
  for (const Declaration* type : outline.named(function.owner)) {
    for (const Declaration& member : type->members) {
      if (member.name() == function.name() && member.is_static) return function.owner + "::";
    }
  }
  return fmt::format(
      "[] {{ static auto* const gemmlab_object = new {}(); return gemmlab_object; }}()->",
      function.owner);
}

// The registration names the function's type through an alias, which selects it among overloads.
std::string registration_of(const Declaration& function, const std::vector<Parameter>& parameters,
                            const std::string& arguments, const std::string& entry,
                            const std::string& id, const std::string& prefix,
                            const TypeNames& types) {
  Strings names;
  for (const Parameter& parameter : parameters)
    names.push_back(string_literal(lowercase(parameter.name)));
  const std::string callee = prefix + function.name() + arguments;
  const std::string alias = fmt::format("gemmlab_{}_type", id);
  const std::string own_text = fmt::format(
      "{}using {} = void({});",
      function.is_template()
          ? "template <" + listed_declarations(function.template_parameters, true) + "> "
          : "",
      alias, listed_declarations(parameters, false));
  std::string text = fmt::format(
      "{} [[maybe_unused]] static const bool gemmlab_{} = ::gemmlab::plain::Function<{}, "
      "{}{}, {}, {}>::add_{}(\"{}\", {{{}}}, {});",
      own_text, id, types.element, alias, function.is_template() ? arguments : "", types.c,
      place_of_bias(parameters), function.is_kernel ? "kernel" : "launcher", entry, joined(names),
      function.is_kernel
          ? callee
          : "[](auto&... gemmlab_values) { return " + callee + "(gemmlab_values...); }");
  return beside_function(function, text, words_in(own_text));
}

// A matrix must be cast for a parameter that points to vectors, such as float4.
std::string cast_for(const Parameter& parameter) {
  const std::string type = parameter.declaration.substr(0, parameter.declaration.find('*') + 1);
  const bool is_vector = std::ranges::any_of(words_in(type), [](const std::string& word) {
    return matches_glob(word, "*[a-z][2348]") || word.ends_with("162");
  });
  return is_vector && parameter.is_pointer() ? "(" + type + ")" : "";
}

std::string call_text(const std::string& callee, const Signature& signature, const Binding& binding,
                      const ParamSweeps& sweeps) {
  Strings arguments;
  for (std::size_t at = 0; at < signature.names.size(); ++at) {
    const Argument argument = binding.arguments[at];
    const ParameterKind kind = signature.kinds[at];
    const bool is_address = is_alpha_or_beta(argument) && is_pointer_kind(kind);
    const std::string& name = signature.names[at];
    const bool is_single_scale = kind == ParameterKind::kReal &&
                                 (argument == Argument::kScaleA || argument == Argument::kScaleB);
    arguments.push_back(argument != Argument::kSetting
                            ? (is_address ? "&" : signature.casts[at]) + name_of(argument) +
                                  (is_single_scale ? "_value" : "")
                        : sweeps.contains(lowercase(name)) ? name
                        : kind == ParameterKind::kInteger  ? "0"
                                                           : "{}");
  }
  return fmt::format("{}({})", callee, joined(arguments));
}

// Gives the kernel its arguments and limits, or returns why it cannot have them.
std::string bind_kernel(Kernel& kernel, const Declaration& function, const Signature& signature,
                        const std::string& callee, const GpuSource& source,
                        const ParamSweeps& sweeps, bool has_batches) {
  const Binding binding = binding_for(signature, sweeps);
  Invocation& invocation = kernel.invocation;
  invocation.bindings[binding::kBatchOnGrid] = signature.reads_grid_z ? 1 : 0;
  invocation.call = call_text(callee, signature, binding, sweeps);
  if (!binding.doubt.empty()) {
    const std::string call = function.is_kernel
                                 ? invocation.with_launch(combinations(kernel, sweeps).front())
                                 : invocation.call;
    return fmt::format(
        "{}: {} has no known signature: {}{}", source.place_of(function), function.heading(),
        binding.doubt,
        binding.has_matrices && !signature.has_tensors()
            ? ". Correct this call if need be, and add it: " + shell_line({"--call", call})
            : "");
  }
  std::set<Argument> used(binding.arguments.begin(), binding.arguments.end());
  bool uses_stream = function.is_kernel;
  for (std::size_t at = 0; at < binding.arguments.size(); ++at) {
    const Argument argument = binding.arguments[at];
    invocation.bindings[binding::argument(at)] = static_cast<int>(argument);
    if (at == signature.names.size()) break;
    if (argument == Argument::kScaleA && signature.kinds[at] == ParameterKind::kReal)
      kernel.usual.scales = "tensor";
    const std::string& name = signature.names[at];
    invocation.arguments.emplace_back(
        name.empty() ? std::to_string(at + 1) : name,
        argument == Argument::kSetting ? "--set " + lowercase(name) : name_of(argument));
    uses_stream =
        uses_stream || (argument == Argument::kStream && words_in(function.body).contains(name));
  }
  invocation.needs_whole_tiles = function.is_kernel && used.contains(Argument::kK) &&
                                 used.contains(Argument::kM) != used.contains(Argument::kN);
  if (invocation.needs_whole_tiles || signature.has_tensors())
    used.insert({Argument::kM, Argument::kN, Argument::kK});
  kernel.added_limits = limits_for(used);
  set_extras(kernel, used);
  if (signature.has_tensors() && has_batches) invocation.bindings[binding::kHasBatchAxis] = 1;
  if (!kernel.extras.batches && (signature.reads_grid_z || signature.has_tensors())) {
    kernel.extras.batches = true;
    kernel.takes_batches_only_if_told = !kernel.extras.batch_strides;
  }
  choose_timing(kernel, source.outline().reach(function), uses_stream);
  return {};
}

bool reads_grid_z(const Reach& reach) {
  return std::ranges::any_of(reach, [](const Declaration* one) {
    return contains(replaced(one->body, " ", ""), "blockIdx.z") ||
           one->words.contains("hipBlockIdx_z");
  });
}

// `--set` can give a parameter that gemmlab has no value for, and a count or a switch of its own.
bool is_settable(const std::string& name) {
  const std::optional<Argument> named = argument_named(name);
  return !named || named == Argument::kBatchCount || named == Argument::kHasBias;
}

void guess_launch(Piece& piece, const Declaration& function, bool comment_gives_block) {
  Kernel& kernel = piece.kernel;
  kernel.execution = Execution::kGuessedLaunch;
  kernel.invocation.block_is_open = !function.launch_bounds.empty() && !comment_gives_block;
  const bool is_given = std::ranges::count(kernel.params, "shared", &Param::name) > 0;
  const bool has_dynamic =
      mentions(piece.reach, "dynamic_shared*") ||
      std::ranges::any_of(piece.reach, [](const Declaration* one) {
        const auto has = [&](const char* word) { return one->words.contains(word); };
        const bool is_extern =
            one->is_function() ? words_in(one->body).contains("extern") : has("extern");
        return is_extern && (has("thread_local") || has("shared") || has("__shared__"));
      });
  kernel.invocation.bindings[binding::kSharedArrays] = is_given ? -1 : has_dynamic ? 2 : 0;
}

}  // namespace

std::variant<Piece, std::string> piece_for(const Declaration& function, const GpuSource& source,
                                           const Wishes& wishes) {
  const KernelFile& file = source.file();
  const std::string instance = function.is_template() ? file.instance : "";
  const TemplateArguments arguments(function, instance);
  const std::vector<Parameter> parameters =
      passed_parameters(function, source.outline(), wishes.params);
  const auto takes = [&](const std::string& param) {
    const auto is_it = [&](const Parameter& parameter) {
      return lowercase(parameter.name) == param;
    };
    const auto own = std::ranges::find_if(parameters, is_it);
    return (function.is_kernel && param == "shared") ||
           std::ranges::any_of(arguments.open(), is_it) ||
           (own != parameters.end() && is_settable(own->name));
  };
  ParamValues defaults = annotation(function, source);
  const bool comment_gives_block = defaults.contains("block");
  if (function.is_kernel)
    defaults.insert({{"block", block_within_bounds(function)}, {"tile", 0}});  // 0 follows block
  Piece piece = make_piece(function.name() + instance, source.outline().reach(function), defaults,
                           source, wishes, takes);
  if (function.is_kernel) guess_launch(piece, function, comment_gives_block);
  if (piece.kernel.invocation.block_is_open && defaults.at("block") != kDefaultBlock)
    piece.kernel.invocation.bounds_place = source.place_of(function);

  for (const Param& param : piece.kernel.params) defaults[param.name] = param.default_value;
  for (const Parameter& parameter : arguments.open()) {
    if (!arguments.value_of(parameter, defaults, {}).empty()) continue;
    return fmt::format(
        "{}: {} is a template; name an instance, as in --kernel {}, or give {} with --set",
        source.place_of(function), function.name(),
        shell_line({file.typed + ":" + function.name() + "<16>"}), parameter.name);
  }
  const ElementTypes own = own_types(&function, instance, source);
  piece.types = arguments.takes_element() || own.empty() ? wanted_types(own, source, wishes)
                                                         : ElementTypes{own.front()};
  if (takes_plain_bytes(function, source.outline())) {
    piece.types = wanted_types(own, source, wishes);
    std::erase_if(piece.types, std::not_fn(&ElementType::is_8_bit));
    if (piece.types.empty())
      return fmt::format("{}: {} takes A and B as bytes; say what they hold, as in --dtype e4m3",
                         source.place_of(function), function.name());
  }
  if (arguments.takes_element()) {
    piece.other_types = own;
    for (const ElementType type : fallback_types()) add_once(piece.other_types, type);
  }
  piece.is_optional = arguments.takes_element() ||
                      (file.only.empty() && (!function.is_kernel || function.file != file.path ||
                                             function.is_template()));
  piece.kernel.spec.file = file.typed + ":" + function.qualified_name() + instance;
  piece.names_for = [&function, &source](ElementType type, const std::string& c_dtype) {
    return type_names(type, &function, source, c_dtype);
  };
  piece.registration = [=, &function, prefix = prefix_of(function, source.outline())](
                           const std::string& entry, const std::string& id,
                           const ParamValues& values, const TypeNames& names) {
    return registration_of(function, parameters, arguments.text(values, names), entry, id, prefix,
                           names);
  };
  piece.complete = [=, &function, &source, sweeps = wishes.params,
                    has_batches = wishes.has_batches](Kernel& kernel) {
    Signature signature{
        .kinds = kernel.signature,
        .is_kernel = function.is_kernel,
        .reads_grid_z = function.is_kernel && reads_grid_z(source.outline().reach(function))};
    const ElementType type = kernel.dtype.value_or(ElementType());
    for (const Parameter& parameter : parameters) {
      signature.names.push_back(parameter.name);
      signature.casts.push_back(type.is_complex() ? "" : cast_for(parameter));
    }
    const bool has_object = prefix_of(function, source.outline()).ends_with("->");
    const std::string name = function.qualified_name();
    const std::string callee =
        (has_object ? name.substr(0, name.rfind("::")) + "()." + function.name() : name) +
        arguments.text(defaults,
                       type_names(type, &function, source, kernel.dtypes_of_c.front().name()));
    return bind_kernel(kernel, function, signature, callee, source, sweeps, has_batches);
  };
  return piece;
}

}  // namespace gemmlab
