#include "plan/yaml_tree.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>

#include "support/errors.hpp"

namespace gemmlab {
namespace {

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const std::string& name) : name_(name) {}

  YamlNode take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add_leaf(mark, anchor, YamlNode::Kind::kNull, "");
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add_leaf(mark, anchor, YamlNode::Kind::kScalar, value);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    begin(mark, anchor, YamlNode::Kind::kList);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    begin(mark, anchor, YamlNode::Kind::kMap);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end())
      throw InputError("{}:{}: an alias refers to a value that contains it", name_, mark.line + 1);
    charge(mark, found->second.cost);
    attach(found->second.node);
  }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::size_t cost;  // while it is open, the total before it
  };

  void charge(const YAML::Mark& mark, std::size_t cost) {
    total_cost_ += cost;
    if (total_cost_ > kMostConfigNodes) {
      throw InputError("{}:{}: with its aliases expanded, the file is over the limit of {} values",
                       name_, mark.line + 1, kMostConfigNodes);
    }
  }

  void begin(const YAML::Mark& mark, YAML::anchor_t anchor, YamlNode::Kind kind) {
    if (open_.size() > kMostConfigDepth)
      throw InputError("{}:{}: the nesting is over the limit of {} levels", name_, mark.line + 1,
                       kMostConfigDepth);
    open_.push_back(
        {{kind, "", mark.line + 1, static_cast<std::size_t>(mark.pos), {}}, anchor, total_cost_});
    charge(mark, 1);
  }

  void add_leaf(const YAML::Mark& mark, YAML::anchor_t anchor, YamlNode::Kind kind,
                const std::string& text) {
    begin(mark, anchor, kind);
    open_.back().node.text = text;
    charge(mark, text.size() / 8);  // a long text can be a list in itself
    end();
  }

  void end() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    closed.cost = total_cost_ - closed.cost;
    if (closed.anchor != YAML::NullAnchor) anchored_.insert_or_assign(closed.anchor, closed);
    attach(std::move(closed.node));
  }

  void attach(YamlNode node) {
    if (!open_.empty()) {
      open_.back().node.children.push_back(std::move(node));
    } else if (root_.kind == YamlNode::Kind::kNull) {
      root_ = std::move(node);
    } else if (node.kind != YamlNode::Kind::kNull) {
      throw InputError("{}:{}: a second document starts here, and a config is one", name_,
                       node.line);
    }
  }

  const std::string& name_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Open> anchored_;
  std::size_t total_cost_ = 0;
  YamlNode root_;
};

}  // namespace

YamlNode parse_yaml(const std::string& text, const std::string& name) {
  std::istringstream stream(text);
  TreeBuilder builder(name);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError("{}:{}: this is not valid YAML: {}", name, std::max(1, error.mark.line + 1),
                     error.msg);
  }
  return builder.take_root();
}

}  // namespace gemmlab
