// JSON lines over a socket.
#pragma once

#include <limits>
#include <optional>
#include <string>

#include "support/files.hpp"
#include "support/json.hpp"

namespace gemmlab {

class Channel {
 public:
  static constexpr double kForever = std::numeric_limits<double>::infinity();

  explicit Channel(FileDescriptor socket) : socket_(std::move(socket)) {}

  // A failure is not reported here: the next receive finds the channel closed.
  void send(const Json& message);
  // Nothing, if the time ran out or the other side is gone.
  std::optional<Json> receive(double seconds);
  [[nodiscard]] bool closed() const { return closed_; }

 private:
  FileDescriptor socket_;
  std::string unread_;
  bool closed_ = false;
};

}  // namespace gemmlab
