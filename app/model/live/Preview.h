// Gets the memref that the user looks at to the window's device, with its values and statistics.
#pragma once

#include "app/model/live/Build.h"
#include "viewer/image/Compare.h"
#include "viewer/image/Statistics.h"

namespace texel {

enum class MemrefRole : uint8_t { Output, Input, Intermediate, Probe, Printed, Snapshot };

/// Something of a run that can be looked at.
struct Viewable {
  std::string name;
  MemrefRole role = MemrefRole::Output;
  /// What saving it needs to know.
  Argument argument;
  /// Null for an intermediate that this run did not keep.
  Resource resource;
  /// How many channels mean something.
  uint32_t lanes = 4;
  /// For an output that `encodes` a picture, the input that it compresses, if there is one.
  Resource compressed;

  /// Its size and format, or why it has none.
  std::string summary() const;
};

/// The probe, what was printed, the results, the other outputs, the inputs, then the intermediates. A probe's
/// name starts with `%`.
std::vector<Viewable> viewablesOf(const Outcome &outcome);

/// What saving a memref that is no argument needs to know.
Argument argumentFor(const std::string &name, const Layout &layout);

/// The same bytes, with a last dimension of channels as lanes.
Contents asPicture(Contents contents);

struct Picture : Viewable {
  Resource onDisplay;
  /// Differs whenever `onDisplay` does.
  uint64_t serial = 0;
  /// Null until `Preview::wantsValues`.
  std::shared_ptr<const Contents> values;

  /// A buffer whose last dimension is channels shows as one of vectors, blocks show decoded, and so do their
  /// `values`.
  const Layout &layout() const { return onDisplay.layout(); }
  /// The element of the memref where such a buffer's pixel, or the pixel's block, starts; any other's own.
  Dim3 elementAt(Dim3 pixel) const;
  /// A buffer's leading dimensions all count as z.
  Dim3 extent(uint32_t level) const;
  /// Each lane's number; empty without `values`.
  std::vector<double> numbersAt(Dim3 at, uint32_t level) const;
  /// The exact text of each lane; empty without `values`.
  std::vector<std::string> lanesAt(Dim3 at, uint32_t level) const;
};

uint64_t nextPictureSerial();

/// The largest absolute difference among each element's first lanes: zero where both are NaN, and
/// infinite where one is. Both have the same shape.
Array differenceMap(const Contents &a, const Contents &b, uint32_t lanes);

class Preview {
public:
  /// A viewable's name; empty, or one that is gone, stands for the first.
  std::string selected;
  uint32_t level = 0;
  uint32_t slice = 0;
  bool wantsValues = false;
  bool wantsStatistics = false;
  bool wantsDifference = false;

  struct Shown {
    std::optional<Picture> b;
    /// A's memref of the same name, else of the same place. With no A, the source of a compressed picture.
    std::optional<Picture> a;
    std::optional<Picture> difference;
    double largestDifference = 0;
    /// Where `a` is such a source.
    std::optional<Comparison> encodingError;
    std::optional<Statistics> statistics;
    /// For MemrefRole::Printed.
    std::shared_ptr<const std::vector<std::string>> printedLines;
  };

  explicit Preview(Services &services) : services_(services), errand_(services) {}

  /// With no outcome, the last picture stays. `others` can be selected beside B's own.
  void update(const Outcome *b, const Outcome *a, const std::vector<Viewable> &others = {});
  void clear();

  const Shown &shown() const { return shown_; }
  const std::vector<Diagnostic> &errors() const { return errors_; }
  bool busy() const { return errand_.busy(); }

private:
  struct Order {
    Resource b;
    Resource a;
    std::string name;
    bool values = false;
    bool difference = false;
    /// The level and the slice.
    std::optional<std::array<uint32_t, 2>> statistics;
    bool operator==(const Order &) const = default;
  };

  Services &services_;
  Order order_;
  Shown shown_;
  std::vector<Diagnostic> errors_;
  Errand errand_;
};

} // namespace texel
