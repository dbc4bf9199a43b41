// The rest of the arithmetic of a Vec that is a class, given + - * / and a conversion from float.

HORNBEAM_INLINE Vec operator-(Vec x) { return x * -1.0f; }
HORNBEAM_INLINE Vec& operator+=(Vec& a, Vec b) { return a = a + b; }
HORNBEAM_INLINE Vec& operator-=(Vec& a, Vec b) { return a = a - b; }
HORNBEAM_INLINE Vec& operator*=(Vec& a, Vec b) { return a = a * b; }
