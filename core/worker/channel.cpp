#include "worker/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "support/process.hpp"

namespace gemmlab {

void Channel::send(const Json& message) {
  const std::string line = to_text(message) + '\n';
  for (std::size_t sent = 0; sent < line.size();) {
    const ssize_t count = ::send(socket_.get(), &line[sent], line.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) sent += count;
  }
}

std::optional<Json> Channel::receive(double seconds) {
  std::size_t end = 0;
  while ((end = unread_.find('\n')) == std::string::npos) {
    if (closed_ || !wait_readable(socket_.get(), seconds)) return std::nullopt;
    std::array<char, 1 << 14> chunk{};
    const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), 0);
    closed_ = count == 0 || (count < 0 && errno != EINTR);
    if (count > 0) unread_.append(chunk.data(), count);
  }
  Json message = Json::parse(unread_.substr(0, end), nullptr, false);
  unread_.erase(0, end + 1);
  if (message.is_object()) return message;
  closed_ = true;  // a kernel has corrupted the worker's memory
  return std::nullopt;
}

}  // namespace gemmlab
