#pragma once

// Copies from device to shared memory that run beside a thread. Here their target is NaN from the
// moment that they are asked for until the thread has waited for them.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): NVIDIA's names

#include <cstddef>

void __pipeline_memcpy_async(void* to, const void* from, std::size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(std::size_t groups_left);

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
