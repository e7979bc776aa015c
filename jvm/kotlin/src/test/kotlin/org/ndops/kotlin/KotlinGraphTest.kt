package org.ndops.kotlin

import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.assertThrows
import org.junit.jupiter.api.io.TempDir
import org.ndops.DType
import org.ndops.Graph
import org.ndops.Ndops
import org.ndops.Tensor
import org.ndops.ValueType
import org.ndops.ValueType.UNKNOWN
import java.nio.file.Path

class KotlinGraphTest {
    private fun Tensor.floats() = toFloatArray().asList()

    @AfterEach
    fun `leaves no live bytes`() = assertEquals(0, Ndops.memoryStats().liveBytes())

    @Test
    fun `operators and named arguments build a graph`(@TempDir folder: Path) = scope {
        val file = folder.resolve("centre.ndg")
        graph {
            val x = placeholder("x", DType.FLOAT32, UNKNOWN)
            val mean = addName("mean", reduceMean(x, keepDims = true))
            addOutput("y", select(x gt 1, 10 - (x - mean) * 2, -x % 3))
        }.use { it.save(file) }

        loadModel(file, maxPlans = 4).use { model ->
            val x = tensor(floatArrayOf(1f, 2f, 6f))
            assertEquals(listOf(-1f, 12f, 4f), model(x).floats())
            val mean = model("x" to x, outputs = listOf("mean")).getValue("mean")
            assertEquals(listOf(3f), mean.floats())
        }
    }

    @Test
    fun `loops, variadic outputs and included graphs`() = scope {
        val doubling = graph { addOutput("out", placeholder("in", DType.FLOAT32) * 2) }
        val model = doubling.use {
            model {
                val x = placeholder("x", DType.FLOAT32, UNKNOWN)
                val (start, _) = unstack(x, outputCount = 2)
                val (_, limit) = call("unstack", listOf(x), "axis" to 0, outputCount = 2)
                val (last) = whileLoop(listOf(start), { (now) -> now lt limit }) { (now) ->
                    include(doubling, "in" to now)
                }
                addOutput("y", last)
            }
        }
        model.use { assertEquals(listOf(24f), it(tensor(floatArrayOf(3f, 20f))).floats()) }
    }

    @Test
    fun `a rewrite with a guard`() = scope {
        val product = pattern {
            val x = placeholder("x", ValueType.ANY)
            addOutput("y", x * x)
        }
        val toSquare = rewrite(
            "square",
            product,
            guard = { match -> "a scalar".takeIf { match["x"].type().shape().get().isEmpty() } },
        ) { match -> listOf(square(match["x"])) }
        val model = graph {
            val x = placeholder("x", ValueType.ofAnyShape(DType.FLOAT32))
            addOutput("y", x * x)
        }.use { it.toModel(rewrites = listOf(toSquare)) }
        product.close()

        model.use {
            assertEquals(listOf(9f), it(tensor(floatArrayOf(3f))).floats())
            assertEquals(1L, it.explain("x" to ValueType.of(DType.FLOAT32, 1)).fired()["square"])
            assertEquals(0L, it.explain("x" to ValueType.of(DType.FLOAT32)).fired()["square"])
        }
    }

    @Test
    fun `the examples of the guide`() {
        val model = graph {
            val x = placeholder("x", DType.FLOAT32, ValueType.UNKNOWN)
            val mean = addName("mean", reduceMean(x))
            val y = (x - mean) * 2
            addOutput("y", y * y)
        }.use { graph ->
            pattern {
                val a = placeholder("a", ValueType.ANY)
                addOutput("product", a * a)
            }.use { product ->
                val square = rewrite("square", product) { match -> listOf(square(match["a"])) }
                graph.toModel(rewrites = listOf(square))
            }
        }
        model.use {
            assertEquals(1L, it.explain().fired()["square"])
            val y = scope { it(tensor(floatArrayOf(1f, 2f, 6f))).floats() }
            assertEquals(listOf(16f, 4f, 36f), y)
        }
    }

    @Test
    fun `a builder that throws closes its graph`() {
        lateinit var made: Graph
        assertThrows<IllegalStateException> {
            graph {
                made = this
                constant(1)
                error("stop")
            }
        }
        assertEquals(true, made.isClosed)
    }
}
