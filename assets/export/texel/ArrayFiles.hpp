// Moves memrefs to and from .npy files, which hold values as the kernel sees them.
#pragma once

#include "VulkanHost.hpp"

#include <cstdio>
#include <fstream>
#include <sstream>

namespace texel_interface {

inline double floatOf(Element type, uint64_t bits) {
  if (type.bits == 16)
    return type.scalar == Scalar::BFloat ? fromSmallFloat(bits, 8, 7) : fromSmallFloat(bits, 5, 10);
  double wide = 0;
  float narrow = 0;
  copyBytes(wide, bits, 0, sizeof wide);
  copyBytes(narrow, bits, 0, sizeof narrow);
  return type.bits == 64 ? wide : narrow;
}

inline uint64_t bitsOf(Element type, double value) {
  if (type.bits == 16)
    return type.scalar == Scalar::BFloat ? toSmallFloat(value, 8, 7) : toSmallFloat(value, 5, 10);
  uint64_t bits = 0;
  if (type.bits == 64)
    copyBytes(bits, value, 0, sizeof value);
  else
    copyBytes(bits, static_cast<float>(value), 0, sizeof(float));
  return bits;
}

/// An integer as it is stored: i1 as 0 or 1, other widths sign-extended.
inline uint64_t storedInteger(Element type, uint64_t bits) {
  return type.bits == 1 ? bits & 1U : static_cast<uint64_t>(asSigned(bits, type.bits));
}

/// The lane that loading a channel's code gives.
inline uint64_t loadChannel(const Format &format, size_t channel, uint64_t code, Element lane) {
  uint32_t width = format.bits[channel];
  if (lane.scalar == Scalar::Integer)
    return storedInteger(lane, width == 0                        ? channel == 3
                               : format.numeric == Numeric::Sint ? asSigned(code, width)
                                                                 : code);
  if (width == 0)
    return bitsOf(lane, channel == 3);
  if (format.numeric == Numeric::Float)
    return bitsOf(lane, floatOf({Scalar::Float, width, 1}, code));
  if (format.numeric == Numeric::Ufloat)
    return bitsOf(lane, fromSmallFloat(code, 5, static_cast<int>(width) - 5));
  bool isSigned = format.numeric == Numeric::Snorm;
  double value = static_cast<double>(isSigned ? asSigned(code, width) : static_cast<int64_t>(code)) /
                 static_cast<double>(wrap(~uint64_t{0}, width - isSigned));
  if (format.numeric == Numeric::Srgb && channel < 3)
    value = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  return bitsOf(lane, static_cast<float>(std::fmax(value, -1)));
}

/// The code that storing a lane to a channel gives.
inline uint64_t storeChannel(const Format &format, size_t channel, uint64_t bits, Element lane) {
  uint32_t width = format.bits[channel];
  if (lane.scalar == Scalar::Integer)
    return format.numeric == Numeric::Sint ? storedInteger(lane, bits) : wrap(bits, lane.bits);
  double value = floatOf(lane, bits);
  if (format.numeric == Numeric::Float)
    return bitsOf({Scalar::Float, width, 1}, value);
  if (format.numeric == Numeric::Ufloat) {
    uint64_t code = value <= 0 ? 0 : toSmallFloat(value, 5, static_cast<int>(width) - 5);
    return std::isfinite(value) ? std::min<uint64_t>(code, (31U << (width - 5)) - 1) : code;
  }
  if (format.numeric == Numeric::Srgb && channel < 3)
    value = value <= 0.0031308 ? value * 12.92 : (1.055 * std::pow(value, 1 / 2.4)) - 0.055;
  bool isSigned = format.numeric == Numeric::Snorm;
  value = std::isnan(value) ? 0 : std::clamp(value, isSigned ? -1.0 : 0.0, 1.0);
  return static_cast<uint64_t>(
      std::llrint(value * static_cast<double>(wrap(~uint64_t{0}, width - isSigned))));
}

/// One lane of one element of level 0, wherever its bits lie.
class LanePlace {
public:
  LanePlace(const Memory &memory, size_t element, size_t lane) : type_(memory.type), lane_(lane) {
    size_t bit = ((element * type_.element.lanes) + lane) * type_.element.laneBytes() * 8;
    width_ = type_.element.laneBytes() * 8;
    if (type_.kind == Kind::Image) {
      bit = element * type_.format.bytes * 8;
      for (size_t before = 0; before < lane; ++before)
        bit += type_.format.bits[before];
      width_ = type_.format.bits[lane];
    }
    at_ = memory.data() + (bit / 8);
    shift_ = bit % 8;
  }

  uint64_t load() const {
    uint64_t code = width_ == 0 ? 0 : wrap(window() >> shift_, width_);
    return type_.kind == Kind::Image ? loadChannel(type_.format, lane_, code, type_.element) : code;
  }

  /// The place must still be zero.
  void store(uint64_t bits) const {
    if (width_ == 0)
      return;
    if (type_.kind == Kind::Image)
      bits = storeChannel(type_.format, lane_, bits, type_.element);
    uint64_t word = window() | (wrap(bits, width_) << shift_);
    std::memcpy(at_, &word, (shift_ + width_ + 7) / 8);
  }

private:
  uint64_t window() const {
    uint64_t word = 0;
    std::memcpy(&word, at_, (shift_ + width_ + 7) / 8);
    return word;
  }

  const Argument &type_;
  size_t lane_;
  char *at_;
  uint32_t shift_, width_;
};

/// The type in a file: NumPy has no bfloat16.
inline Element npyElement(Element element) {
  return element.scalar == Scalar::BFloat ? Element{Scalar::Float, 32, element.lanes} : element;
}

inline std::string npyCode(Element element) {
  return (element.bits == 1                   ? 'b'
          : element.scalar == Scalar::Integer ? 'i'
                                              : 'f') +
         std::to_string(element.laneBytes());
}

inline size_t elementCount(const Shape &shape) {
  size_t count = 1;
  for (int64_t extent : shape)
    count *= static_cast<size_t>(extent);
  return count;
}

inline void saveNpy(const std::string &path, const Memory &memory) {
  if (memory.type.format.compressed)
    throw std::runtime_error("cannot save a compressed image as " + path);
  Element stored = npyElement(memory.type.element);
  std::string bytes = "{'descr': '<" + npyCode(stored) + "', 'fortran_order': False, 'shape': (";
  for (int64_t extent : memory.shape)
    bytes += std::to_string(extent) + ", ";
  bytes += (stored.lanes > 1 ? std::to_string(stored.lanes) + "," : "") + ")}";
  bytes.append(63 - ((bytes.size() + 10) % 64), ' ') += '\n';
  bytes.insert(0, std::string("\x93NUMPY\1\0", 8) + static_cast<char>(bytes.size()) +
                      static_cast<char>(bytes.size() >> 8U));
  for (size_t i = 0, count = elementCount(memory.shape); i < count; ++i)
    for (size_t lane = 0; lane < stored.lanes; ++lane) {
      uint64_t bits = LanePlace(memory, i, lane).load()
                      << (memory.type.element.scalar == Scalar::BFloat ? 16 : 0);
      bytes.append(reinterpret_cast<const char *>(&bits), stored.laneBytes());
    }
  std::string temporary = path + ".tmp";
  std::ofstream file(temporary, std::ios::binary);
  file << bytes;
  file.close();
  if (!file || std::rename(temporary.c_str(), path.c_str()) != 0) {
    std::remove(temporary.c_str());
    throw std::runtime_error("cannot write " + path);
  }
}

/// Reads sizes, such as those of `(2, 3, 4)`, up to a closing bracket.
inline Shape readShape(std::istream &text) {
  Shape shape;
  char separator = 0;
  for (int64_t extent = 0; text >> separator && separator != ')' && text >> extent;)
    shape.push_back(extent);
  return shape;
}

inline bool fits(const Argument &type, const Shape &shape) {
  return std::equal(type.shape.begin(), type.shape.end(), shape.begin(), shape.end(),
                    [](int64_t wanted, int64_t given) { return wanted == kDynamic || wanted == given; });
}

/// Reads a little-endian, row-major .npy of just the element's dtype, or an input that `texel export` wrote:
/// a line `texel-bytes 1 LEVELS (SHAPE)`, then the memref's bytes.
inline VulkanHost::Memref loadMemref(VulkanHost &host, const Argument &type, const std::string &path) {
  auto failure = [&](const std::string &cause) {
    return std::runtime_error(path + " for '" + type.name + "': " + cause);
  };
  std::ifstream file(path, std::ios::binary);
  std::string header(10, '\0');
  std::string line;
  if (!file.read(header.data(), 10) || !std::getline(file, line))
    throw failure("cannot read it");
  header += line;
  bool raw = header.rfind("texel-bytes 1 ", 0) == 0;
  Element stored = npyElement(type.element);
  if (!raw && (type.mips || type.format.compressed))
    throw failure("mip levels and compressed formats must be given to texel export, with --in");
  std::replace(header.begin(), header.end(), 'u', 'i');
  if (!raw && (header.find(npyCode(stored) + "'") == std::string::npos ||
               header.find("'>") != std::string::npos || header.find("False") == std::string::npos))
    throw failure("it must be a row-major .npy file of the dtype <" + npyCode(stored));

  std::istringstream text(header.substr(raw ? 14 : std::min(header.rfind('('), header.size())));
  uint32_t levels = 1;
  if (raw)
    text >> levels;
  Shape shape = readShape(text);
  bool lanesFit = raw || stored.lanes == 1 || (!shape.empty() && shape.back() == stored.lanes);
  if (!raw && stored.lanes > 1 && lanesFit)
    shape.pop_back();
  if (!lanesFit || !fits(type, shape) || levels > 32)
    throw failure("its shape does not fit");
  VulkanHost::Memref memref = host.allocate(type, shape, levels);
  if (raw)
    file.read(memref->data(), static_cast<std::streamsize>(memref->size()));
  for (size_t i = 0, count = raw ? 0 : elementCount(shape); i < count && file; ++i)
    for (size_t lane = 0; lane < 4; ++lane) {
      uint64_t bits = lane < 3 ? 0 : stored.scalar == Scalar::Integer ? 1 : bitsOf(stored, 1);
      if (lane < stored.lanes)
        file.read(reinterpret_cast<char *>(&(bits = 0)), stored.laneBytes());
      bits = stored.scalar == Scalar::Integer ? storedInteger(stored, bits)
                                              : bitsOf(type.element, floatOf(stored, bits));
      if (lane < stored.lanes || type.kind == Kind::Image)
        LanePlace(*memref, i, lane).store(bits);
    }
  if (!file)
    throw failure("it is truncated");
  return memref;
}

} // namespace texel_interface
