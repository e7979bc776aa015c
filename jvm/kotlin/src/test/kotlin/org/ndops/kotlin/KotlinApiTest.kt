package org.ndops.kotlin

import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Assertions.assertSame
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test
import org.ndops.DType
import org.ndops.Device
import org.ndops.Ndops
import org.ndops.Scope
import org.ndops.Tensor

class KotlinApiTest {
    private fun Scope.ints(vararg values: Int) = tensor(values)

    /** Checks the dtype, shape and elements, given as in "int32[2] 1 2". */
    private fun Scope.assertTensor(expected: String, tensor: Tensor) {
        val elements = cast(tensor, DType.FLOAT64).toDoubleArray()
        val text = elements.joinToString(" ") { it.toString().removeSuffix(".0") }
        assertEquals(expected, "$tensor $text")
    }

    @AfterEach
    fun `leaves no live bytes`() = assertEquals(0, Ndops.memoryStats().liveBytes())

    @Test
    fun `arithmetic operators`() = scope {
        val x = ints(6, 8)
        val y = ints(3, 2)
        assertTensor("int32[2] 9 10", x + y)
        assertTensor("int32[2] 3 6", x - y)
        assertTensor("int32[2] 18 16", x * y)
        assertTensor("int32[2] 2 4", x / y)
        assertTensor("int32[2] -6 -8", -x)
    }

    @Test
    fun `numbers on either side`() = scope {
        val pixels = tensor(DType.UINT8, byteArrayOf(10, 20))
        assertTensor("uint8[2] 245 235", 255 - pixels)
        assertTensor("int32[2] 10000 20000", pixels * 1000)
        assertTensor("float32[2] 2.5 5", pixels / 4f)
        assertTensor("float32[] 0.25", 0.5 / scalar(2f))
    }

    @Test
    fun `comparisons and logic`() = scope {
        val x = ints(1, 2, 3)
        assertTensor("bool[3] 1 0 0", x lt 2)
        assertTensor("bool[3] 1 1 0", x le 2)
        assertTensor("bool[3] 0 0 1", x gt 2)
        assertTensor("bool[3] 1 1 0", 2 ge x)
        assertTensor("bool[3] 0 1 0", x eq 2)
        assertTensor("bool[3] 1 0 1", x ne scalar(2))
        assertTensor("bool[3] 0 1 0", (x le 2) and (x ge 2))
        assertTensor("bool[3] 1 1 1", (x le 2) or (x ge 2))
        assertTensor("bool[3] 0 1 0", !((x le 2) xor (x ge 2)))
    }

    @Test
    fun `named and default arguments`() = scope {
        val matrix = reshape(x = ints(1, 2, 3, 4), shape = longArrayOf(2, 2))
        assertTensor("int32[2, 2] 1 3 2 4", permute(x = matrix))
        assertTensor("int32[2, 2] 1 2 3 4", permute(matrix, axes = longArrayOf(0, 1)))
        assertTensor("int32[2, 2] 1 2 3 4", permute(matrix, axesTensor = ints(0, 1)))
        assertTensor("int32[4] 1 3 2 4", concat(unstack(matrix, axis = 1)))
        assertSame(matrix, neg(matrix, into = matrix))
    }

    @Test
    fun `ops by name`() = scope {
        assertTensor("int32[1, 2] 1 2", call("expand_dims", listOf(ints(1, 2)), "axes" to 0)[0])
        prepare("subtract", listOf(null, scalar(1))).use { decrement ->
            assertTensor("int32[1] 4", decrement(ints(5))[0])
        }
    }

    @Test
    fun `operators run in the innermost scope, which inherits its settings`() = scope(threads = 3) {
        val weights = ints(1, 2)
        val doubled = scope {
            assertEquals(3, threads())
            weights * 2
        }
        assertTrue(doubled.isClosed)
        assertFalse(weights.isClosed)
    }

    @Test
    fun `tensors go to the emulated card and back`() = scope {
        val host = this
        val x = ints(1, 2)
        val doubled = scope(Device.cuda(0)) { host.transfer(transfer(x) * 2) }
        assertEquals(Device.CPU, doubled.device())
        assertEquals(listOf(2, 4), doubled.toIntArray().toList())
    }

    @Test
    fun `a scope follows its coroutine across threads`() = runBlocking {
        scope {
            val shared = ints(1, 2)
            val sums = List(200) { step ->
                async(Dispatchers.Default) {
                    val shifted = shared + step
                    withContext(Dispatchers.IO) { (shifted * 2).toIntArray().sum() }
                }
            }
            assertEquals(List(200) { 6 + 4 * it }, sums.awaitAll())
        }
    }

    @Test
    fun `cancelling a coroutine closes its scope`() = runBlocking {
        val made = CompletableDeferred<Tensor>()
        val job = launch(Dispatchers.Default) {
            scope {
                made.complete(ints(1))
                awaitCancellation()
            }
        }
        assertFalse(made.await().isClosed)
        job.cancelAndJoin()
        assertTrue(made.await().isClosed)
    }
}
