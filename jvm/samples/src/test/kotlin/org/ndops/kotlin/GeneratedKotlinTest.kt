package org.ndops.kotlin

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.BeforeEach
import org.junit.jupiter.api.Test
import org.ndops.SampleMode
import org.ndops.SampleOps

class GeneratedKotlinTest {
    @BeforeEach
    fun `load the sample ops`() = SampleOps.load()

    @Test
    fun `default arguments are the declared defaults`() = scope {
        val declared = sampleEcho().toStringArray().asList()
        assertEquals(declared, sampleEcho(into = null).toStringArray().asList())
        assertEquals("plain", sampleEcho(mode = SampleMode.PLAIN).toStringArray().last())
    }

    @Test
    fun `keywords are renamed and results destructure`() = scope {
        val (choice, views) = whenOp(inValue = scalar(7), SampleMode.CLASS, defaultValue = 3)
        assertEquals("class", choice.toStringArray().single())
        assertEquals(listOf(7, 7, 7), views.map { it.toIntArray().single() })
    }

    @Test
    fun `optional inputs go by name, prepared or not`() = scope {
        val eager = sampleLayer(scalar(2f), scalar(3f), residual = scalar(10f), gain = 2.0)
        assertEquals(32f, eager.toFloatArray().single())
        prepareSampleLayer(scalar(3f), gain = 2.0).use { layer ->
            assertEquals(32f, layer(scalar(2f), residual = scalar(10f)).toFloatArray().single())
        }
    }
}
