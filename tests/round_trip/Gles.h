// One dispatch on OpenGL ES, through EGL and with no window. A failure throws Error.
#pragma once

#include "compiler/core/program/Kernel.h"

#include <functional>

namespace texel::gles {

class Dispatch {
public:
  explicit Dispatch(const std::string &text);
  Dispatch(const Dispatch &) = delete;
  ~Dispatch();

  /// What is bound must last until `run` has written it back.
  void bindBuffer(uint32_t number, BindingKind kind, Bytes &bytes);
  void bindImage(uint32_t number, const Binding &binding, Image &image);
  void run(Dim3 workgroups);

private:
  std::map<const Bytes *, uint32_t> buffers_;
  std::vector<std::function<void()>> downloads_;
  std::vector<std::function<void()>> cleanup_;
};

} // namespace texel::gles
