import org.ndops.DType
import org.ndops.Reducer
import org.ndops.Scope
import org.ndops.Tensor
import org.ndops.Window
import org.ndops.kotlin.*
import java.io.File
import kotlin.system.exitProcess

/** An object stands out from the background by this many times the photo's average. */
private const val CONTRAST = 1.25

/** Anything that covers less of the photo is a speck. */
private const val MIN_SHARE = 0.002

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
        val boxes = dropSpecks(allBoxes.toIntArray(), areas.toLongArray(), gray.size())

        val batch = expandDims(photo, 0)
        val pixelBoxes = reshape(tensor(boxes.flatten().toIntArray()), 1, -1, 4)
        val canvas = drawBoundingBoxes(batch, normalizeBoxes(pixelBoxes, batch), thickness = 2)
        File(args[1]).writeBytes(encodeImage(canvas).toByteArray())

        println("Found ${boxes.size} objects (top, left, bottom, right):")
        boxes.forEach(::println)
    }
}

/** The pixels that stand out from the background, however unevenly that is lit. */
private fun Scope.foreground(gray: Tensor): Tensor {
    // The darkest and then the brightest of each window erases whatever is smaller than the window.
    val side = gray.shape().min() / 3 or 1
    val window = Window.of(side, side).withSamePadding(*gray.shape())
    val background = reduceWindow(reduceWindow(gray, Reducer.MIN, window), Reducer.MAX, window)
    val relief = cast(gray - background, DType.FLOAT32)
    val total = reduceWindow(relief, Reducer.SUM, Window.of(*gray.shape()))
    return relief gt total * (CONTRAST / gray.size())
}

private fun dropSpecks(boxes: IntArray, areas: LongArray, pixels: Long) =
    boxes.asList().chunked(4).filterIndexed { label, _ -> areas[label] >= MIN_SHARE * pixels }
