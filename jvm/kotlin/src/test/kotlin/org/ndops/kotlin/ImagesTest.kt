package org.ndops.kotlin

import org.junit.jupiter.api.Assertions.assertArrayEquals
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test
import java.awt.image.BufferedImage

class ImagesTest {
    @Test
    fun anImageGoesThereAndBack() = scope {
        val image = BufferedImage(1, 1, BufferedImage.TYPE_INT_ARGB)
        image.setRGB(0, 0, 0x04010203)
        assertArrayEquals(byteArrayOf(1, 2, 3), image.toTensor().toByteArray())
        assertEquals(0x04010203, image.toTensor(channels = 4).toBufferedImage().getRGB(0, 0))
    }
}
