// Thumbnails of the examples, made by running them.
#pragma once

#include "app/model/jobs/Errand.h"

namespace texel {

class Gallery {
public:
  struct Thumbnail {
    /// On the window's device.
    Resource resource;
    uint64_t serial = 0;
    /// Brings counts into view.
    float gain = 1;
  };

  explicit Gallery(Services &services) : services_(services), errand_(services) {}

  /// Makes the missing ones, one by one, for as long as `wanted`.
  void update(bool wanted);
  /// Null until it is made.
  const Thumbnail *thumbnailOf(std::string_view example) const;
  bool busy() const { return errand_.busy(); }
  void clear();

private:
  Services &services_;
  std::map<std::string_view, Thumbnail> thumbnails_;
  Errand errand_;
};

} // namespace texel
