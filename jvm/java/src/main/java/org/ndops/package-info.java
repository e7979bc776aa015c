/**
 * Tensor ops that run in native code. Start with {@link org.ndops.Scope}.
 *
 * <pre>{@code
 * try (Scope scope = Scope.open()) {
 *   Tensor x = scope.tensor(new float[] {1, 2, 3, 4}, 2, 2);
 *   float[] doubled = scope.multiply(x, 2).toFloatArray();
 * }
 * }</pre>
 */
package org.ndops;
