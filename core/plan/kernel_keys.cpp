#include "plan/kernel_keys.hpp"

#include "compile/tokens.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr int kLargestMultiple = 1 << 12;

void add_call(KernelSpec& spec, const Item& item, const fs::path& /*folder*/) {
  std::string call = trimmed(item.text);
  if (call.ends_with(';')) call.pop_back();
  if (call.empty()) throw InputError("{}: the call is empty", item.where);
  const TokenList tokens(call, "");
  const auto count = [&](const char* sign) {
    return std::ranges::count(tokens.all(), sign, &Token::text);
  };
  if (count("(") != count(")") || count("{") != count("}"))
    throw InputError(
        "{}: the brackets of the call {} do not match. In a YAML list, put a call in quotes",
        item.where, shown(call));
  add_once(spec.calls, call);
}

void add_include(KernelSpec& spec, const Item& item, const fs::path& folder) {
  add_once(spec.flags.includes, (folder / item.text).string());
}

std::string macro_of(const std::string& define) {
  return define.substr(0, define.find_first_of("=("));
}

void add_define(KernelSpec& spec, const Item& item, const fs::path& /*folder*/) {
  const std::size_t equals = item.text.find('=');
  const std::string define =
      trimmed(item.text.substr(0, equals)) +
      (equals == std::string::npos ? "" : "=" + trimmed(item.text.substr(equals + 1)));
  const std::string macro = macro_of(define);
  if (macro.empty() || !Token{macro, ""}.is_word() ||
      !std::ranges::all_of(macro, is_word_character) || contains(define, "\n") ||
      define.ends_with('\\'))
    throw InputError("{}: a macro is NAME or NAME=VALUE, on one line, not {}", item.where,
                     shown(item.text));
  std::erase_if(spec.flags.defines,
                [&](const std::string& earlier) { return macro_of(earlier) == macro; });
  spec.flags.defines.push_back(define);
}

void add_cflags(KernelSpec& spec, const Item& item, const fs::path& folder) {
  const Strings words = shell_words(item.text);
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const bool is_source = !word.starts_with('-') && (at == 0 || words[at - 1] != "-include") &&
                           contains(Strings{".c", ".cc", ".cpp", ".cxx", ".cu", ".hip"},
                                    fs::path(word).extension().string());
    if (word.starts_with("-I") || word.starts_with("-D")) {
      const std::string value =
          word.size() > 2 || at + 1 == words.size() ? word.substr(2) : words[++at];
      (word[1] == 'I' ? add_include : add_define)(spec, {value, item.where}, folder);
    } else if (is_source) {
      if (contains(word, "\"") || !fs::is_regular_file(folder / word))
        throw InputError("{}: cannot read {}", item.where, shown((folder / word).string()));
      spec.flags.sources.push_back(folder / word);
    } else if (!matches_glob(word, "*-std=*++1?")) {  // gemmlab's own headers need C++20
      spec.flags.cflags.push_back(BuildFlags{.cflags = {word}}.within(folder).cflags.front());
    }
  }
}

void add_multiple(KernelSpec& spec, const Item& item, const fs::path& /*folder*/) {
  Multiples& multiples = spec.multiples ? *spec.multiples : spec.multiples.emplace();
  const auto number = [&](const std::string& text) {
    return static_cast<int>(
        parse_integer({trimmed(text), item.where}, "a multiple", 1, kLargestMultiple));
  };
  const std::map<std::string, int*> named{
      {"m", &multiples.m}, {"n", &multiples.n}, {"k", &multiples.k}, {"pitch", &multiples.pitch}};
  const Strings parts = split(lowercase(item.text), ',');
  for (const std::string& part : parts) {
    const Strings pair = split(part, '=');
    const Strings sides = split(replaced(part, "×", "x"), 'x');
    if (pair.size() == 2 && named.contains(trimmed(pair[0]))) {
      *named.at(trimmed(pair[0])) = number(pair[1]);
    } else if (pair.size() == 1 && &part == &parts.front() &&
               (sides.size() == 1 || sides.size() == 3)) {
      multiples = {number(sides.front()), number(sides[sides.size() / 2]), number(sides.back()),
                   multiples.pitch};
    } else {
      throw InputError("{}: multiples are 64, 128x128x8 or m=128,k=8,pitch=4, not {}", item.where,
                       shown(item.text));
    }
  }
}

}  // namespace

const std::vector<KernelKey>& kernel_keys() {
  static const std::vector<KernelKey> keys{
      {"call",
       {"calls"},
       "--call",
       "STATEMENT",
       "How to call it, over A B C m n k lda ldb ldc alpha beta stream bias and more",
       add_call},
      {"include",
       {"includes", "include_dirs", "i"},
       "-I,--include",
       "FOLDER",
       "Where its headers are",
       add_include},
      {"define", {"defines", "d"}, "-D,--define", "NAME=VALUE", "A macro for it", add_define},
      {"cflags",
       {},
       "--cflags",
       "FLAGS",
       "More words for its compiler: flags, libraries or source files",
       add_cflags},
      {"multiple",
       {"multiples"},
       "--multiple,--multiples",
       "MxNxK",
       "It is meant only for multiples of these sizes; 64 stands for all three",
       add_multiple}};
  return keys;
}

const KernelKey* find_kernel_key(const std::string& name) {
  const auto found = std::ranges::find_if(kernel_keys(), [&](const KernelKey& key) {
    return key.name == name || contains(key.other_names, name);
  });
  return found == kernel_keys().end() ? nullptr : &*found;
}

KernelSpec overlaid(KernelSpec spec, const KernelSpec& above) {
  const BuildFlags& flags = above.flags;
  spec.flags.includes.insert(spec.flags.includes.begin(), flags.includes.begin(),
                             flags.includes.end());
  for (const std::string& define : flags.defines) add_define(spec, {define, ""}, {});
  if (!flags.cflags_and_sources().empty())
    spec.flags = {spec.flags.includes, spec.flags.defines, flags.cflags, flags.sources};
  if (!above.file.empty()) spec.file = above.file;
  if (!above.name.empty()) spec.name = above.name;
  if (!above.calls.empty()) spec.calls = above.calls;
  if (above.multiples) spec.multiples = above.multiples;
  return spec;
}

Strings flags_for(const KernelSpec& spec) {
  Strings words{"--kernel", spec.file};
  for (const auto& [flag, values] :
       {std::pair("--call", spec.calls), {"-I", spec.flags.includes}, {"-D", spec.flags.defines}}) {
    for (const std::string& value : values) words.insert(words.end(), {flag, value});
  }
  if (const Strings cflags = spec.flags.cflags_and_sources(); !cflags.empty())
    words.push_back("--cflags=" + shell_line(cflags));
  if (spec.multiples) words.insert(words.end(), {"--multiple", spec.multiples->text()});
  return words;
}

}  // namespace gemmlab
