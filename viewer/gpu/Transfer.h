// Moves a memref's bytes: from the host, to the host, and between its forms.
#pragma once

#include "viewer/gpu/Commands.h"

namespace texel::gpu {

std::span<const std::byte> bytesOf(const Contents &contents);

// These wait for the device, and are safe on a Storage that other threads read.

/// Fills a new Storage, through a staging buffer of bounded size.
void upload(Storage &storage, Form form, std::span<const std::byte> bytes, const Watch &watch);
Contents download(Storage &storage, const Watch &watch);
/// Makes `form` hold the contents.
void settle(Storage &storage, Form form, const Watch &watch);
/// A compressed image's `decoded` Storage.
std::shared_ptr<Storage> decodedOf(Storage &storage, Form form, const Watch &watch);
/// Sets `shown`.
void prepareForDisplay(Storage &storage, const Watch &watch);

// These only record, and mark their work as done: they are for a Storage that the caller alone has.

void fill(Commands &commands, const std::shared_ptr<Buffer> &buffer, uint32_t word);
/// Writes a few whole words at the buffer's start, by way of the commands themselves.
void update(Commands &commands, const std::shared_ptr<Buffer> &buffer, std::span<const std::byte> bytes);
void copyBytes(Commands &commands, const std::shared_ptr<Buffer> &from, uint64_t fromOffset,
               const std::shared_ptr<Buffer> &to, uint64_t toOffset, uint64_t bytes);
/// Makes `form` hold the contents.
void refresh(Commands &commands, Storage &storage, Form form);
/// Copies the levels that both have. `form` must be current in `from`, and in `to` if that has more levels.
void copy(Commands &commands, Storage &from, Storage &to, Form form);

/// One level of a Storage, in a form that is current.
struct HeldLevel {
  Storage &storage;
  Form form;
  uint32_t level = 0;
};
/// The two have one shape, and if both forms are images they are the same form.
void copyLevel(Commands &commands, HeldLevel from, HeldLevel to);

} // namespace texel::gpu
