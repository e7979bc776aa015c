package org.ndops.kotlin

import org.ndops.Device
import org.ndops.Graph
import org.ndops.Match
import org.ndops.Model
import org.ndops.Pattern
import org.ndops.PlanReport
import org.ndops.Rewrite
import org.ndops.Scope
import org.ndops.Tensor
import org.ndops.Value
import org.ndops.ValueType
import java.nio.file.Path
import java.util.Optional

/** Builds a graph, for the caller to close. If [build] throws, it is closed already. */
inline fun graph(build: Graph.() -> Unit): Graph {
    val graph = Graph.create()
    try {
        return graph.apply(build)
    } catch (failure: Throwable) {
        graph.close()
        throw failure
    }
}

/** Adds an op by name whose number of outputs does not follow from what is known yet. */
fun Graph.call(
    op: String,
    inputs: List<Value?>,
    vararg attributes: Pair<String, Any>,
    outputCount: Int,
): List<Value> = call(op, inputs, attributes.toMap(), outputCount)

/** Copies in [other] with its placeholders bound by name, and returns its outputs. */
fun Graph.include(
    other: Graph,
    vararg inputs: Pair<String, Value>,
    prefix: String = "",
): List<Value> = include(other, inputs.toMap(), prefix)

/** Makes a model of this graph, for the caller to close. See [Model.Options]. */
fun Graph.toModel(
    vararg named: NamedArgumentsOnly,
    optimize: Boolean = true,
    disabled: List<String> = emptyList(),
    rewrites: List<Rewrite> = emptyList(),
    maxPlans: Int? = null,
): Model = Model.of(this) { options ->
    options.optimize(optimize).disable(*disabled.toTypedArray())
    rewrites.forEach(options::rewrite)
    maxPlans?.let(options::maxPlans)
}

/** Makes a model of the graph that [build] makes, for the caller to close. */
inline fun model(build: Graph.() -> Unit): Model = graph(build).use(Model::of)

/** Makes a model of a file, for the caller to close. See [Model.Options]. */
fun loadModel(
    path: Path,
    vararg named: NamedArgumentsOnly,
    optimize: Boolean = true,
    disabled: List<String> = emptyList(),
    rewrites: List<Rewrite> = emptyList(),
    maxPlans: Int? = null,
): Model = Graph.load(path).use {
    it.toModel(optimize = optimize, disabled = disabled, rewrites = rewrites, maxPlans = maxPlans)
}

/** Runs a model of one input and one output in the enclosing scope. */
context(scope: Scope)
operator fun Model.invoke(input: Tensor): Tensor = run(scope, input)

/** Computes [outputs], or else the graph's outputs, in the enclosing scope. */
context(scope: Scope)
operator fun Model.invoke(
    vararg inputs: Pair<String, Tensor>,
    outputs: List<String> = emptyList(),
): Map<String, Tensor> = run(scope, inputs.toMap(), outputs)

/** Returns what a run would do with such inputs. The device need not exist. */
fun Model.explain(
    vararg inputs: Pair<String, ValueType>,
    outputs: List<String> = emptyList(),
    device: Device = Device.CPU,
): PlanReport = explain(inputs.toMap(), outputs, device)

/** Makes a pattern of the graph that [build] makes, for the caller to close. */
fun pattern(build: Graph.(Pattern.Wildcards) -> Unit): Pattern = Graph.create().use { graph ->
    Pattern.of(graph) { wildcards -> graph.build(wildcards) }
}

/**
 * Makes a rewrite. The graph that its functions get serves only until they return.
 *
 * @param guard gives the reason to leave a match alone, or null
 * @param replacement gives a value of the same type for each output of the match
 */
fun rewrite(
    name: String,
    pattern: Pattern,
    guard: Graph.(Match) -> String? = { null },
    replacement: Graph.(Match) -> List<Value>,
): Rewrite = Rewrite.of(name, pattern) { graph, match -> graph.replacement(match) }
    .withGuard { graph, match -> Optional.ofNullable(graph.guard(match)) }
