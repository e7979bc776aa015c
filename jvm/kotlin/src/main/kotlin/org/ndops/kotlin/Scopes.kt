package org.ndops.kotlin

import org.ndops.Cancellation
import org.ndops.Device
import org.ndops.NamedOps
import org.ndops.PreparedOp
import org.ndops.Scope
import org.ndops.Tensor

/**
 * Runs [block] in a new [Scope], which then closes with its tensors. The block may suspend.
 *
 * @param threads the most that one call uses; 0 for the default
 * @param cancellation stops the scope's ops and runs of models
 */
inline fun <R> scope(
    device: Device = Device.CPU,
    threads: Int = 0,
    cancellation: Cancellation? = null,
    block: Scope.() -> R,
): R = Scope.open(device, threads, cancellation).use(block)

/** Runs [block] in a shorter-lived scope that by default has this one's settings. */
inline fun <R> Scope.scope(
    device: Device = device(),
    threads: Int = threads(),
    cancellation: Cancellation? = cancellation().orElse(null),
    block: Scope.() -> R,
): R = Scope.open(device, threads, cancellation).use(block)

/** Calls an op by name: `call("concat", listOf(a, b), "axis" to 1)`. */
fun <V : Any> NamedOps<V>.call(
    op: String,
    inputs: List<V?>,
    vararg attributes: Pair<String, Any>,
    into: List<V?> = emptyList(),
): List<V> = call(op, inputs, attributes.toMap(), into)

/** Prepares an op by name. A null among [constants] leaves that input open. */
fun prepare(
    op: String,
    constants: List<Tensor?>,
    vararg attributes: Pair<String, Any>,
): PreparedOp = PreparedOp.of(op, constants, attributes.toMap())

/** Runs the op in the enclosing scope, with [inputs] filling its open places in order. */
context(scope: Scope)
operator fun PreparedOp.invoke(
    vararg inputs: Tensor?,
    into: List<Tensor?> = emptyList(),
): List<Tensor> = call(scope, inputs.asList(), into)
