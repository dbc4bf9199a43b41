// AVX's register as a Vec, for a compiler that gives it no operators.

struct Vec {
  __m256 raw;

  Vec() = default;
  Vec(float x) : raw(_mm256_set1_ps(x)) {}
  Vec(__m256 x) : raw(x) {}
  operator __m256() const { return raw; }
  float operator[](std::size_t index) const {
    float lane[8];
    _mm256_storeu_ps(lane, raw);
    return lane[index];
  }
};

HORNBEAM_INLINE Vec operator+(Vec a, Vec b) { return _mm256_add_ps(a, b); }
HORNBEAM_INLINE Vec operator-(Vec a, Vec b) { return _mm256_sub_ps(a, b); }
HORNBEAM_INLINE Vec operator*(Vec a, Vec b) { return _mm256_mul_ps(a, b); }
HORNBEAM_INLINE Vec operator/(Vec a, Vec b) { return _mm256_div_ps(a, b); }

#include "hornbeam/nn/cpu/isa/operators.inc"
