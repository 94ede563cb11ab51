#include <cctype>
#include <map>
#include <mutex>

#include "backends/cpu/assembly/program.hpp"
#include "support/assembly_dialect.hpp"

namespace gemmlab::cpu {
namespace {

// A register lives on from one asm statement to the next, so all statements share their names.
class DeclaredRegisters {
 public:
  // "a<4>" declares a0 to a3.
  void declare(const std::string& name, int count, bool is_predicate) {
    for (int i = 0; i < std::max(count, 1); ++i) {
      const Argument fresh{Argument::Kind::kRegister, by_name_.size()};
      by_name_.try_emplace(count > 0 ? name + std::to_string(i) : name, fresh)
          .first->second.is_predicate = is_predicate;
    }
  }

  [[nodiscard]] Argument meaning_of(const std::string& name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : Argument{.name = name};
  }

 private:
  std::map<std::string, Argument> by_name_{{"m0", {Argument::Kind::kRegister, kRegisterM0}}};
};

class AssemblyParser {
 public:
  AssemblyParser(std::string_view text, std::span<const AsmOperand> operands,
                 DeclaredRegisters& registers)
      : text_(text), operands_(operands), registers_(registers) {
    skip_gaps();
    is_amd_ = is_amd_assembly(text_);
  }

  Program parse() {
    while (skip_gaps(), !text_.empty()) {
      if (is_amd_ && text_[0] == ';') skip_to('\n');
      if (!take('{') && !take('}') && !take(';') && !take('\n') && !text_.empty()) statement();
    }
    for (Instruction& instruction : program_) {
      if (instruction.name != "bra" || instruction.run == nullptr) continue;
      const auto found = labels_.find(instruction.arguments[0].name);
      if (found == labels_.end()) instruction.run = nullptr;
      if (found != labels_.end()) instruction.target = found->second;
    }
    return std::move(program_);
  }

 private:
  using Kind = Argument::Kind;

  void skip_to(char end) { text_.remove_prefix(std::min(text_.find(end), text_.size())); }

  // AMD's instructions end with their lines.
  void skip_gaps() {
    while (!text_.empty()) {
      if (text_.starts_with("//")) {
        skip_to('\n');
      } else if (text_.starts_with("/*")) {
        text_.remove_prefix(std::min(text_.find("*/"), text_.size() - 2) + 2);
      } else if (std::isspace(text_[0]) != 0 && (!is_amd_ || text_[0] != '\n')) {
        text_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  bool take(char sign) {
    skip_gaps();
    if (!text_.starts_with(sign)) return false;
    text_.remove_prefix(1);
    return true;
  }

  bool is_at_end() {
    skip_gaps();
    return text_.empty() || text_[0] == ';' || text_[0] == '\n';
  }

  // Anything else counts as a word of one character, so the parser always moves on.
  std::string word() {
    skip_gaps();
    std::size_t size = 0;
    while (size < text_.size()) {
      const std::string_view rest = text_.substr(size);
      if (rest.starts_with("::") || rest.starts_with("%=")) {
        size += 2;
      } else if (rest.starts_with("%[")) {
        size = std::min(text_.find(']', size), text_.size() - 1) + 1;
      } else if (std::isalnum(rest[0]) != 0 || rest.find_first_of("_$%.") == 0) {
        ++size;
      } else {
        break;
      }
    }
    std::string found(text_.substr(0, std::max<std::size_t>(size, 1)));
    text_.remove_prefix(found.size());
    return found.starts_with("%%") ? found.substr(1) : found;
  }

  void statement() {
    Instruction instruction;
    if (take('@')) instruction.guard = atom();
    instruction.opcode = word();
    if (take(':')) return void(labels_[instruction.opcode] = program_.size());
    if (instruction.opcode == ".pragma") return skip_to(';');
    if (instruction.opcode.starts_with(".reg")) return declaration(instruction.opcode);
    while (!is_at_end()) {
      instruction.arguments.push_back(argument());
      while (take(',') || take('&')) {
      }
    }
    decode(instruction);
    program_.push_back(std::move(instruction));
  }

  void declaration(std::string type) {
    while (!is_at_end()) {
      const std::string name = word();
      if (name.starts_with('.')) type = name;
      if (name.starts_with('.') || name == ",") continue;
      const int count = take('<') ? std::atoi(word().c_str()) : 0;
      take('>');
      registers_.declare(name, count, type.ends_with("pred"));
    }
  }

  Argument argument() {
    for (const auto& [open, close] : {std::pair('{', '}'), std::pair('[', ']')}) {
      if (!take(open)) continue;
      Argument list{Kind::kList};
      for (; !take(close) && !is_at_end(); take(',')) list.items.push_back(argument());
      return list;
    }
    Argument first = sum();
    if (!take('|')) return first;
    return {.kind = Kind::kList, .items = {first, sum()}};
  }

  static Argument negated(const Argument& value) {
    if (value.kind == Kind::kReal) return {Kind::kReal, value.number ^ Bits{1} << 63};
    return {.kind = Kind::kProduct, .items = {{Kind::kInteger, ~Bits{0}}, value}};
  }

  Argument sum() {
    Argument all = product();
    for (bool adds = take('+'); adds || take('-'); adds = take('+'))
      all = {.kind = Kind::kSum, .items = {all, adds ? product() : negated(product())}};
    return all;
  }

  Argument product() {
    Argument all = atom();
    while (take('*')) all = {.kind = Kind::kProduct, .items = {all, atom()}};
    return all;
  }

  Argument atom() {
    if (take('-')) return negated(atom());
    if (take('!')) return {.kind = Kind::kNot, .items = {atom()}};
    if (take('(')) {
      Argument inner = sum();
      take(')');
      return inner;
    }
    const std::string name = word();
    if (std::isdigit(name[0]) != 0) return constant(name);
    for (std::size_t index = 0; index < operands_.size() && name[0] == '%'; ++index) {
      if (name.substr(1) == std::to_string(index) ||
          (name[1] == '[' &&
           std::string_view(operands_[index].constraint).starts_with(name.substr(1))))
        return {Kind::kOperand, index};
    }
    // As in offset:16 and vmcnt(0).
    if (is_amd_ && (take(':') || text_.starts_with('(')))
      return {.name = name, .items = {product()}};
    return registers_.meaning_of(name);
  }

  static Argument constant(const std::string& text) {
    const auto real = [](double value) {
      return Argument{Kind::kReal, std::bit_cast<Bits>(value)};
    };
    // 0f3F800000 gives the bits of a float, and 0d those of a double.
    if (text.size() > 2 && text.find_first_of("fFdD") == 1)
      return {Kind::kInteger, std::strtoull(&text[2], nullptr, 16)};
    if (text.find('.') != std::string::npos) return real(std::strtod(text.c_str(), nullptr));
    if (text.starts_with("0b")) return {Kind::kInteger, std::strtoull(&text[2], nullptr, 2)};
    return {Kind::kInteger, std::strtoull(text.c_str(), nullptr, 0)};
  }

  std::string_view text_;
  std::span<const AsmOperand> operands_;
  DeclaredRegisters& registers_;
  bool is_amd_ = false;
  Program program_;
  std::map<std::string, std::size_t> labels_;
};

}  // namespace

Program parse_assembly(std::string_view text, std::span<const AsmOperand> operands) {
  static std::mutex mutex;
  static DeclaredRegisters registers;
  const std::scoped_lock lock(mutex);
  return AssemblyParser(text, operands, registers).parse();
}

}  // namespace gemmlab::cpu
