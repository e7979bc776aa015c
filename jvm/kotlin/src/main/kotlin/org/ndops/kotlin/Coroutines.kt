package org.ndops.kotlin

import kotlinx.coroutines.CoroutineDispatcher
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.asExecutor
import kotlinx.coroutines.future.await
import org.ndops.Model
import org.ndops.Scope
import org.ndops.Tensor

// Only this file uses kotlinx-coroutines, so that dependency is optional.

/**
 * Runs a model of one input and one output in the enclosing scope, on a thread of [dispatcher].
 * Cancelling the coroutine stops the run before its next node or loop turn.
 */
context(scope: Scope)
suspend fun Model.runSuspending(
    input: Tensor,
    dispatcher: CoroutineDispatcher = Dispatchers.Default,
): Tensor = runAsync(scope, input, dispatcher.asExecutor()).await()

/** Does the same for [outputs], or else the graph's outputs. */
context(scope: Scope)
suspend fun Model.runSuspending(
    vararg inputs: Pair<String, Tensor>,
    outputs: List<String> = emptyList(),
    dispatcher: CoroutineDispatcher = Dispatchers.Default,
): Map<String, Tensor> = runAsync(scope, inputs.toMap(), outputs, dispatcher.asExecutor()).await()
