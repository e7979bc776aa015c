import org.ndops.DType
import org.ndops.Scope
import org.ndops.Tensor
import org.ndops.kotlin.*
import java.io.File
import kotlin.system.exitProcess

/** Anything with fewer pixels is a speck. */
private const val MIN_AREA = 100

/** Finds the bright objects in a photo and outlines them: `FindObjects PHOTO OUT.png`. */
fun main(args: Array<String>) {
    if (args.size != 2) {
        System.err.println("usage: FindObjects PHOTO OUT.png")
        exitProcess(2)
    }
    scope {
        val photo = decodeImage(tensor(DType.UINT8, File(args[0]).readBytes()))
        val gray = squeeze(rgbToGrayscale(photo), axes = longArrayOf(-1))
        val labels = connectedComponents(foreground(gray), connectivity = 8)
        val (allBoxes, areas) = componentStats(labels)
        val boxes = dropSpecks(allBoxes.toIntArray(), areas.toLongArray())

        val batch = expandDims(photo, 0)
        val pixelBoxes = reshape(tensor(boxes.flatten().toIntArray()), 1, -1, 4)
        val canvas = drawBoundingBoxes(batch, normalizeBoxes(pixelBoxes, batch), thickness = 2)
        File(args[1]).writeBytes(encodeImage(canvas).toByteArray())

        println("Found ${boxes.size} objects (top, left, bottom, right):")
        boxes.forEach(::println)
    }
}

private fun Scope.foreground(gray: Tensor) = gray gt 120

private fun dropSpecks(boxes: IntArray, areas: LongArray) =
    boxes.asList().chunked(4).filterIndexed { label, _ -> areas[label] >= MIN_AREA }
