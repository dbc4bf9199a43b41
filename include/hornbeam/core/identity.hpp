#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>
#include <vector>

#include "hornbeam/core/random.hpp"

/// Telling whether two evaluators, or two value models, are known to be the same.
namespace hornbeam::detail {

/// A type whose bytes are all of its state, such as a lambda that captures numbers or references.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && std::is_copy_constructible_v<T>;

/// Of the object itself, and not of what it points to.
template <class T>
std::uint64_t hash_of_bytes(const T& object) {
  if constexpr (std::is_empty_v<T>) return 0;
  std::vector<std::uint64_t> words((sizeof(T) + 7) / 8);
  std::memcpy(words.data(), static_cast<const void*>(std::addressof(object)), sizeof(T));
#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding)
  if constexpr (Plain<T> && alignof(T) <= alignof(std::max_align_t)) {
    __builtin_clear_padding(reinterpret_cast<T*>(words.data()));
  }
#endif
#endif
  std::uint64_t hash = 0;
  for (const std::uint64_t word : words) hash = combine(hash, word);
  return hash;
}

template <class T>
bool known_equal(const T& a, const T& b) {
  if constexpr (Plain<T>) return hash_of_bytes(a) == hash_of_bytes(b);
  return false;
}

template <class E>
std::uint64_t fingerprint_of(const E& evaluator) {
  static_assert(
      requires { evaluator.fingerprint(); } || !requires { &E::fingerprint; },
      "`fingerprint` must be a const member function");
  if constexpr (requires { evaluator.fingerprint(); }) return evaluator.fingerprint();
  return 0;
}

/// What tells apart evaluators that have no fingerprint. It holds only within one process.
struct ObjectId {
  std::uint64_t hash = 0;
  /// It may reach state through a pointer, so an equal hash still leaves its results to be checked.
  bool may_change = false;
};

/// Only its address is used, to stand for the type.
template <class T>
inline char type_tag = 0;

inline std::uint64_t number_of(const void* address) {
  return mix(reinterpret_cast<std::uintptr_t>(address));
}

/// An evaluator whose fingerprint cannot follow its weights, as in training, has
/// `static constexpr bool may_change = true`.
template <class E>
concept SaysItMayChange = requires { requires E::may_change; };

/// For an object that stays with the caller. A wrapper passes on its content's with `object_id()`.
template <class E>
ObjectId object_id_of(const E& object) {
  if constexpr (requires { object.object_id(); }) {
    return object.object_id();
  } else {
    if (fingerprint_of(object) != 0) return {.may_change = SaysItMayChange<E>};
    std::uint64_t hash = number_of(&type_tag<E>);
    // What cannot be copied may hold an atomic or a mutex, which other threads write meanwhile.
    if constexpr (std::is_copy_constructible_v<E>) hash = combine(hash, hash_of_bytes(object));
    if constexpr (std::is_empty_v<E>) return {hash};
    if constexpr (Plain<E>) return {hash, alignof(E) >= alignof(void*) && !std::is_pointer_v<E>};
    return {combine(hash, number_of(static_cast<const void*>(std::addressof(object)))), true};
  }
}

inline std::uint64_t unique_number() {
  static std::atomic<std::uint64_t> count;  // Relaxed: it guards nothing.
  return combine(number_of(&count), count.fetch_add(1, std::memory_order_relaxed));
}

/// For a part of a wrapper, whose results the wrapper cannot check. Unless it is known to equal
/// others, it gets a number of its own.
template <class E>
ObjectId owned_object_id(const E& object) {
  const ObjectId id = object_id_of(object);
  return id.may_change ? ObjectId{unique_number()} : id;
}

/// Equal only for evaluators that are known to give the same results.
struct EvaluatorId {
  std::uint64_t fingerprint = 0;
  std::uint64_t object = 0;

  friend bool operator==(const EvaluatorId&, const EvaluatorId&) = default;
};

template <class E>
EvaluatorId evaluator_id_of(const E& evaluator) {
  return {fingerprint_of(evaluator), object_id_of(evaluator).hash};
}

}  // namespace hornbeam::detail
