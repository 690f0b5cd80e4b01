// NumPy's .npy, versions 1 to 3. The header is a Python dict; it is parsed, never evaluated.
#include "viewer/image/formats/Formats.h"

#include <algorithm>

namespace texel {
namespace {

constexpr size_t kMaxRank = 64;

struct NpyHeader {
  std::optional<std::string_view> dtype;
  std::optional<bool> fortranOrder;
  std::optional<Shape> shape;
};

class HeaderParser {
public:
  HeaderParser(const InputFile &file, std::string_view text) : file_(file), text_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    expect("{");
    while (!accept("}")) {
      std::string_view key = quoted();
      expect(":");
      if (key == "descr" && accept("["))
        file_.fail("it holds records; save one field of plain numbers");
      if (key == "descr")
        header.dtype = quoted();
      else if (key == "fortran_order")
        header.fortranOrder = truth();
      else if (key == "shape")
        header.shape = tuple();
      else
        file_.damaged("its header has an unknown key");
      accept(",");
    }
    if (!header.dtype || !header.fortranOrder || !header.shape)
      file_.damaged("its header lacks 'descr', 'fortran_order' or 'shape'");
    return header;
  }

private:
  bool accept(std::string_view token) {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    bool found = text_.starts_with(token);
    text_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token))
      file_.damaged(cat("its header lacks an expected ", token));
  }

  std::string_view quoted() {
    std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'")
      expect(quote);
    std::string_view word = text_.substr(0, text_.find(quote));
    text_.remove_prefix(word.size());
    expect(quote);
    return word;
  }

  bool truth() {
    bool value = accept("True");
    if (!value)
      expect("False");
    return value;
  }

  Shape tuple() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      std::string_view digits = text_.substr(0, text_.find_first_not_of("0123456789"));
      auto extent = parseNumber<int64_t>(digits);
      if (!extent || shape.size() == kMaxRank)
        file_.damaged("its shape is not a short list of sizes");
      shape.push_back(*extent);
      text_.remove_prefix(digits.size());
      accept("L"); // Python 2
      accept(",");
    }
    return shape;
  }

  const InputFile &file_;
  std::string_view text_;
};

std::optional<ElementType> elementOf(std::string_view code) {
  if (code == "b1" || code == "?")
    return ElementType{ScalarKind::Integer, 1};
  // NumPy itself has no bfloat16; ml_dtypes saves it as two opaque bytes.
  if (code == "V2")
    return ElementType{ScalarKind::BFloat, 16};
  if (code.size() != 2 || std::string_view("1248").find(code[1]) == std::string_view::npos)
    return std::nullopt;
  auto bits = static_cast<uint8_t>(8 * (code[1] - '0'));
  if (code[0] == 'f' && bits > 8)
    return ElementType{ScalarKind::Float, bits};
  return code[0] == 'i' || code[0] == 'u' ? std::optional(ElementType{ScalarKind::Integer, bits})
                                          : std::nullopt;
}

void copyFromFortranOrder(std::string_view data, Array &array) {
  size_t size = array.element.bytes();
  size_t rank = array.shape.size();
  std::vector<size_t> strides(rank, size);
  for (size_t axis = rank; axis-- > 1;)
    strides[axis - 1] = strides[axis] * array.shape[axis];
  Shape index(rank);
  for (size_t from = 0, to = 0; from < data.size(); from += size) {
    std::memcpy(&array.bytes[to], &data[from], size);
    for (size_t axis = 0; axis < rank; ++axis) {
      to += strides[axis];
      if (++index[axis] < array.shape[axis])
        break;
      to -= strides[axis] * array.shape[axis];
      index[axis] = 0;
    }
  }
}

} // namespace

std::string dtypeName(ElementType scalar, ArraySign sign) {
  if (scalar.bits == 1)
    return "bool";
  if (scalar.kind == ScalarKind::BFloat)
    return "bfloat16";
  return cat(scalar.isFloat() ? "float" : sign == ArraySign::Signed ? "int" : "uint", scalar.laneBytes() * 8);
}

LoadedFile decodeNpy(const InputFile &file) {
  auto version = file.littleEndian<uint8_t>(6);
  if (version < 1 || version > 3)
    file.unsupported(cat("format version ", version));
  uint64_t textStart = version == 1 ? 10 : 12;
  uint64_t textBytes = version == 1 ? file.littleEndian<uint16_t>(8) : file.littleEndian<uint32_t>(8);
  NpyHeader header = HeaderParser(file, file.slice(textStart, textBytes)).parse();

  std::string_view code =
      header.dtype->substr(std::min(header.dtype->find_first_not_of("<>|="), header.dtype->size()));
  std::optional<ElementType> element = elementOf(code);
  if (!element)
    file.fail(cat("its dtype '", header.dtype->substr(0, 20),
                  "' is not a bool, an integer or a float of up to 64 bits; convert it with astype"));
  size_t size = element->bytes();
  uint64_t count = elementCount(*header.shape);
  file.checkHolds(count);
  std::string_view data = file.slice(textStart + textBytes, count * size);
  if (data.size() > file.limits.maxBytes)
    file.fail(cat("it takes ", data.size() >> 20U, " MiB, over the limit of ", file.limits.maxBytes >> 20U,
                  " MiB; use a smaller array"));

  Array array = zeroArray(*element, *header.shape);
  if (*header.fortranOrder)
    copyFromFortranOrder(data, array);
  else
    data.copy(reinterpret_cast<char *>(array.bytes.data()), data.size());
  if (header.dtype->starts_with('>'))
    for (auto lane = array.bytes.begin(); lane != array.bytes.end(); lane += element->bytes())
      std::reverse(lane, lane + element->bytes());
  if (element->bits == 1)
    for (std::byte &truth : array.bytes)
      truth = static_cast<std::byte>(truth != std::byte{0});
  return {.contents = std::move(array), .sign = code[0] == 'i' ? ArraySign::Signed : ArraySign::Unsigned};
}

std::string npyHeader(ElementType element, Shape shape) {
  if (element.lanes > 1)
    shape.push_back(element.lanes);
  char letter = element.bits == 1 ? 'b' : element.isFloat() ? 'f' : 'i';
  std::string text =
      cat("{'descr': '", element.laneBytes() == 1 ? '|' : '<', letter, element.laneBytes(),
          "', 'fortran_order': False, 'shape': (", join(shape, ", "), shape.size() == 1 ? "," : "", "), }");
  constexpr std::string_view start("\x93NUMPY\1\0", 8);
  text.append(63 - ((start.size() + 2 + text.size()) % 64), ' ') += '\n';
  return cat(start, static_cast<char>(text.size() & 255U), static_cast<char>(text.size() >> 8U), text);
}

} // namespace texel
