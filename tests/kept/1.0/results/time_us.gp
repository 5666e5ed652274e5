# Edit this, then run 'flitwise plot' on its folder, or gnuplot in it.
$line1 << END
0 0.411 0
1 0.111 0
2 0.111 0
END
set encoding utf8
set title 'A lone packet on a line'
set xlabel 'switching'
set ylabel 'time [µs]'
set border 3
set tics nomirror out
set format '%.7g'
set key below Left reverse samplen 2.5 height 1
set grid linetype 1 linecolor '#e4e4e4'
set pointintervalbox 0.001
set grid noxtics
set xrange [-0.5:2.5]
set xtics scale 0 ('store-and-forward' 0, 'cut-through' 1, 'wormhole' 2)
set yrange [0:0.4521]
$expected_value1 << END
0 0.411
1 0.111
2 0.111
END
$expected_range1 << END
0 0.411 0.411 0.411
1 0.111 0.111 0.111
2 0.111 0.111 0.111
END
set errorbars 2

set terminal svg size 800,500 dynamic noenhanced font 'sans,14' background 'white'
set output 'time_us.svg'
plot $line1 using ($1 + 0):2:(0.72) with boxes linecolor '#0072B2' fill solid 0.85 border title '', \
     $expected_value1 using 1:2 with points pointtype 12 pointsize 1.8 linewidth 1.5 linecolor 'black' notitle, \
     $expected_range1 using 1:2:3:4 with yerrorbars pointsize 0 linewidth 1.5 linecolor 'black' notitle, \
     keyentry with points pointtype 12 pointsize 1.8 linewidth 1.5 linecolor 'black' title 'expected', \
     keyentry with yerrorbars pointsize 0 linewidth 1.5 linecolor 'black' title 'allowed range'

set terminal pdfcairo size 16cm,10cm noenhanced font 'sans,12'
set output 'time_us.pdf'
replot

set terminal pngcairo size 1200,750 noenhanced font 'sans,16' linewidth 1.5 pointscale 1.5
set output 'time_us.png'
replot
