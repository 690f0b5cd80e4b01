#include "tests/round_trip/Gles.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl32.h>

// It needs the types of the one above.
#include <GLES2/gl2ext.h>

#include <cstring>

namespace texel::gles {
namespace {

bool makeContext() {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE};
  if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE)
    return false;
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
  return context != EGL_NO_CONTEXT &&
         eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) != EGL_FALSE;
}

void check(std::string_view step) {
  if (GLenum error = glGetError(); error != GL_NO_ERROR)
    throw Error(cat("OpenGL ES gave the error ", error, " when asked to ", step));
}

struct TexelFormat {
  GLenum stored;
  GLenum channels;
  GLenum type;
};

TexelFormat formatOf(Format format) {
  using enum Format;
  // clang-format off
  static const std::map<Format, GLenum> kStored = {
      {Rgba32f, GL_RGBA32F}, {Rg32f, GL_RG32F}, {R32f, GL_R32F}, {Rgba16f, GL_RGBA16F}, {Rg16f, GL_RG16F},
      {R16f, GL_R16F}, {R11fG11fB10f, GL_R11F_G11F_B10F}, {Rgba16, GL_RGBA16_EXT}, {Rg16, GL_RG16_EXT},
      {R16, GL_R16_EXT}, {Rgb10A2, GL_RGB10_A2}, {Rgba8, GL_RGBA8}, {Rg8, GL_RG8}, {R8, GL_R8},
      {Rgba16Snorm, GL_RGBA16_SNORM_EXT}, {Rg16Snorm, GL_RG16_SNORM_EXT}, {R16Snorm, GL_R16_SNORM_EXT},
      {Rgba8Snorm, GL_RGBA8_SNORM}, {Rg8Snorm, GL_RG8_SNORM}, {R8Snorm, GL_R8_SNORM}, {Rgba32i, GL_RGBA32I},
      {Rg32i, GL_RG32I}, {R32i, GL_R32I}, {Rgba16i, GL_RGBA16I}, {Rg16i, GL_RG16I}, {R16i, GL_R16I},
      {Rgba8i, GL_RGBA8I}, {Rg8i, GL_RG8I}, {R8i, GL_R8I}, {Rgba32ui, GL_RGBA32UI}, {Rg32ui, GL_RG32UI},
      {R32ui, GL_R32UI}, {Rgba16ui, GL_RGBA16UI}, {Rg16ui, GL_RG16UI}, {R16ui, GL_R16UI},
      {Rgb10A2ui, GL_RGB10_A2UI}, {Rgba8ui, GL_RGBA8UI}, {Rg8ui, GL_RG8UI}, {R8ui, GL_R8UI},
      {Srgba8, GL_SRGB8_ALPHA8}, {D16, GL_DEPTH_COMPONENT16}, {D32f, GL_DEPTH_COMPONENT32F}};
  // clang-format on
  constexpr GLenum kChannels[2][4] = {{GL_RED, GL_RG, GL_RGB, GL_RGBA},
                                      {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER}};
  const FormatInfo &info = infoOf(format);
  if (info.compressed)
    throw Error("this test cannot run compressed images");
  bool isUnsigned = info.numeric != Numeric::Sint && info.numeric != Numeric::Snorm;
  GLenum type = info.numeric == Numeric::Ufloat  ? GL_UNSIGNED_INT_10F_11F_11F_REV
                : info.numeric == Numeric::Float ? (info.bits[0] == 16 ? GL_HALF_FLOAT : GL_FLOAT)
                : info.bits[0] == 10             ? GL_UNSIGNED_INT_2_10_10_10_REV
                                                 : GL_BYTE + (info.bits[0] / 16 * 2) + (isUnsigned ? 1 : 0);
  return {kStored.at(format),
          info.depth ? GL_DEPTH_COMPONENT : kChannels[info.isInteger() ? 1 : 0][info.channels - 1], type};
}

GLenum targetOf(ViewType view) {
  // A 1D image is a 2D one of one row.
  constexpr GLenum kTargets[] = {GL_TEXTURE_2D,
                                 GL_TEXTURE_2D,
                                 GL_TEXTURE_3D,
                                 GL_TEXTURE_CUBE_MAP,
                                 GL_TEXTURE_2D_ARRAY,
                                 GL_TEXTURE_2D_ARRAY,
                                 GL_TEXTURE_CUBE_MAP_ARRAY};
  return kTargets[static_cast<size_t>(view)];
}

std::array<GLsizei, 3> sizeOf(const Image &image, uint32_t level) {
  auto [x, y, z] = extentOf(levelShape(image.shape, image.kind, level));
  return {static_cast<GLsizei>(x), static_cast<GLsizei>(y), static_cast<GLsizei>(z)};
}

void upload(GLenum target, const Image &image) {
  auto [stored, channels, type] = formatOf(image.format);
  auto levels = static_cast<GLsizei>(image.levels);
  bool isFlat = target == GL_TEXTURE_2D || target == GL_TEXTURE_CUBE_MAP;
  auto [width, height, depth] = sizeOf(image, 0);
  isFlat ? glTexStorage2D(target, levels, stored, width, height)
         : glTexStorage3D(target, levels, stored, width, height, depth);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  for (GLint level = 0; level < levels; ++level) {
    auto [x, y, z] = sizeOf(image, level);
    const std::byte *texels = &image.bytes[levelOffset(image.format, image.shape, image.kind, level)];
    if (!isFlat)
      glTexSubImage3D(target, level, 0, 0, 0, x, y, z, channels, type, texels);
    for (GLint face = 0; isFlat && face < z; ++face)
      glTexSubImage2D(target == GL_TEXTURE_2D ? target : GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, level, 0, 0,
                      x, y, channels, type, texels + (ptrdiff_t{face} * x * y * infoOf(image.format).bytes));
  }
}

void setSampler(GLenum target, const Sampler &sampler) {
  constexpr GLint kEdges[] = {GL_CLAMP_TO_BORDER, GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT};
  bool linear = sampler.filter == Filter::Linear;
  glTexParameteri(target, GL_TEXTURE_MAG_FILTER, linear ? GL_LINEAR : GL_NEAREST);
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER,
                  linear ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST_MIPMAP_NEAREST);
  for (GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R})
    glTexParameteri(target, axis, kEdges[static_cast<size_t>(sampler.edge)]);
  if (!sampler.compare)
    return;
  glTexParameteri(target, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glTexParameteri(target, GL_TEXTURE_COMPARE_FUNC, GL_NEVER + static_cast<GLint>(*sampler.compare));
}

/// Only a texture of integers can always be read, so each layer's bits are copied to one.
void download(GLuint texture, GLenum target, Image &image) {
  uint32_t bytes = infoOf(image.format).bytes;
  auto [width, height, depth] = sizeOf(image, 0);
  GLuint bits = 0;
  GLuint frame = 0;
  glGenTextures(1, &bits);
  glBindTexture(GL_TEXTURE_2D, bits);
  glTexStorage2D(GL_TEXTURE_2D, 1,
                 bytes == 4   ? GL_R32UI
                 : bytes == 8 ? GL_RG32UI
                              : GL_RGBA32UI,
                 width, height);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glGenFramebuffers(1, &frame);
  glBindFramebuffer(GL_FRAMEBUFFER, frame);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, bits, 0);
  std::vector<std::array<uint32_t, 4>> texels(static_cast<size_t>(width) * height);
  for (GLint layer = 0; layer < depth; ++layer) {
    glCopyImageSubData(texture, target, 0, 0, 0, layer, bits, GL_TEXTURE_2D, 0, 0, 0, 0, width, height, 1);
    glReadPixels(0, 0, width, height, GL_RGBA_INTEGER, GL_UNSIGNED_INT, texels.data());
    for (size_t i = 0; i < texels.size(); ++i)
      std::memcpy(&image.bytes[((layer * texels.size()) + i) * bytes], texels[i].data(), bytes);
  }
  glDeleteFramebuffers(1, &frame);
  glDeleteTextures(1, &bits);
}

} // namespace

Dispatch::Dispatch(const std::string &text) {
  static const bool kHasContext = makeContext();
  if (!kHasContext)
    throw Error("EGL gives no context of OpenGL ES 3.2");
  const char *source = text.c_str();
  GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  std::array<char, 1000> log{};
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  if (linked != GL_FALSE)
    glUseProgram(program);
  // It lasts while it is in use.
  glDeleteProgram(program);
  if (linked == GL_FALSE)
    throw Error(cat("OpenGL ES refuses the text: ", join(split(log.data(), '\n'), " ")));
}

Dispatch::~Dispatch() {
  for (const auto &step : cleanup_)
    step();
}

void Dispatch::bindBuffer(uint32_t number, BindingKind kind, Bytes &bytes) {
  constexpr size_t kUniformBytes = 65536;
  GLenum target = kind == BindingKind::UniformBuffer ? GL_UNIFORM_BUFFER : GL_SHADER_STORAGE_BUFFER;
  GLuint &buffer = buffers_[&bytes];
  if (buffer == 0) {
    Bytes padded = bytes;
    padded.resize(target == GL_UNIFORM_BUFFER ? kUniformBytes : (bytes.size() / 16 * 16) + 16);
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, std::ssize(padded), padded.data(), GL_DYNAMIC_READ);
    cleanup_.emplace_back([buffer] { glDeleteBuffers(1, &buffer); });
    downloads_.emplace_back([=, &bytes, size = std::ssize(padded)] {
      glBindBuffer(target, buffer);
      std::copy_n(static_cast<const std::byte *>(glMapBufferRange(target, 0, size, GL_MAP_READ_BIT)),
                  bytes.size(), bytes.begin());
      glUnmapBuffer(target);
    });
  }
  glBindBufferBase(target, number, buffer);
  check("bind a buffer");
}

void Dispatch::bindImage(uint32_t number, const Binding &binding, Image &image) {
  if (binding.multisampled || image.bytes.empty())
    throw Error("this test cannot run multisampled or empty images");
  GLenum target = targetOf(binding.view);
  GLuint texture = 0;
  glGenTextures(1, &texture);
  cleanup_.emplace_back([texture] { glDeleteTextures(1, &texture); });
  glActiveTexture(GL_TEXTURE0 + number);
  glBindTexture(target, texture);
  upload(target, image);
  setSampler(target, binding.sampler);
  if (binding.kind == BindingKind::StorageImage)
    glBindImageTexture(number, texture, 0, GL_TRUE, 0, GL_READ_WRITE, formatOf(image.format).stored);
  if (binding.written)
    downloads_.emplace_back([=, &image] { download(texture, target, image); });
  check("bind an image");
}

void Dispatch::run(Dim3 workgroups) {
  glDispatchCompute(workgroups[0], workgroups[1], workgroups[2]);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
  check("dispatch");
  for (const auto &step : downloads_)
    step();
  check("read the results");
}

} // namespace texel::gles
