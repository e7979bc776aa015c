package org.ndops.kotlin

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeoutOrNull
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertNull
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.Timeout
import org.junit.jupiter.api.assertThrows
import org.ndops.Cancellation
import org.ndops.DType
import org.ndops.ErrorCode
import org.ndops.Ndops
import org.ndops.NdopsException
import java.time.Duration
import kotlin.time.Duration.Companion.milliseconds

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CoroutinesTest {
    private val counter = model {
        val limit = placeholder("limit", DType.INT64)
        val (count) = whileLoop(listOf(constant(0L)), { it[0] lt limit }, { listOf(it[0] + 1) })
        addOutput("count", count)
    }

    @AfterEach
    fun `leaves no live bytes`() {
        counter.close()
        assertEquals(0, Ndops.memoryStats().liveBytes())
    }

    @Test
    fun `cancelling a coroutine stops its run and frees its thread`() = runBlocking {
        val oneThread = Dispatchers.Default.limitedParallelism(1)
        scope {
            val endless = scalar(Long.MAX_VALUE)
            assertNull(
                withTimeoutOrNull(200.milliseconds) { counter.runSuspending(endless, oneThread) },
            )
            val results = counter.runSuspending("limit" to scalar(3L), dispatcher = oneThread)
            assertEquals(3, results.getValue("count").toLongArray()[0])
        }
    }

    @Test
    fun `an inner scope has the deadline of the outer one`() = runBlocking {
        val failure = assertThrows<NdopsException> {
            scope(cancellation = Cancellation.after(Duration.ofMillis(5))) {
                scope(threads = 1) { counter.runSuspending(scalar(Long.MAX_VALUE)) }
            }
        }
        assertEquals(ErrorCode.DEADLINE_EXCEEDED, failure.code())
    }
}
